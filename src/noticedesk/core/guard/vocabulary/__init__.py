"""What the guard knows, as data: word lists, phrases and shapes. The code that applies them is one level up."""
