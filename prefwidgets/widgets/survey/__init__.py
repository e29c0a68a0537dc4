"""The survey: cards for a visitor, with an introduction, a length and an ending."""
