"""Learning a sender's layouts from the desk's fixtures, with nothing to fit."""
