"""A survey's model: a multinomial logit, with each rater's taste drawn from the population's."""
