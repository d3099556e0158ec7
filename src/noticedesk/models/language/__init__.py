"""Language models: asked for one flat form, and believed no more than any other model."""
