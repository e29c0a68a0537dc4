from .ball import tolerance_ball as tolerance_ball
from .history import replay as replay
from .landscapes import autoplay as autoplay, tree_against_gp as tree_against_gp
from .secret import secret_taste as secret_taste
from .splits import choosing_a_split as choosing_a_split
