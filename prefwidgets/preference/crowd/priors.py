"""What is expected of a crowd. Utilities are in log-odds: a lead of 1 wins 73% of votes."""

import numpy as np

VARIANCES = np.array([0.3, 0.1, 0.05, 0.05, 0.5])
"""For the weights of lines, bends, ripples and products, as multiples of those in one person's
clear taste; and then for an option's own appeal. The answers move each from here."""
OWN = len(VARIANCES) - 1
PRIOR_STRENGTH = 1.0
"""How many weights' worth of evidence holds each of those variances to its usual value."""
TELLING_TIES = 5
"""An option's ties weigh as about this many answers at most."""

STRENGTH_SD = 0.35
"""How much people who share a taste differ in how firmly they follow it, as a share of it."""
QUIRK_VARIANCE = 0.5
"""How far a person's own leads usually stray from those of people like them."""
OWN_QUIRKS = 1.0
"""The variance of quirks about single options, over that of quirks about features."""
CARELESS, CARELESS_STRENGTH = 0.05, 10
"""The usual share of raters who answer without looking, and how many raters that guess is worth."""
KIND_EVIDENCE = 5.0
"""The log Bayes factor that one more kind of taste needs: "very strong" for Kass and Raftery."""

SHARPNESS = 3.5
"""How much clearer a taste is to its owner, in an interview, than to the panel's model."""
CLEAREST = 0.7
"""The widest spread of utilities that a panel passes on, so that a newcomer can overrule it."""
ATTRIBUTE_RIDGE = 30.0
"""It takes some dozens of raters with an attribute to move a newcomer's prior far."""
