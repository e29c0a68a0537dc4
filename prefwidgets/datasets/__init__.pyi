from .candy import load_candy as load_candy
from .espresso import simulated_espresso as simulated_espresso
from .gapminder import load_gapminder as load_gapminder
from .labs import (
    load_arylation as load_arylation,
    load_boxcrete as load_boxcrete,
    load_catalysts as load_catalysts,
    load_lipid_particles as load_lipid_particles,
    load_slump as load_slump,
)
from .made_up import (
    made_up_flats as made_up_flats,
    made_up_survey as made_up_survey,
    made_up_sushi as made_up_sushi,
)
from .messages import (
    load_vignettes as load_vignettes,
    made_up_inbox as made_up_inbox,
    stored_labels as stored_labels,
)
from .pmr import (
    load_pmr_inbox as load_pmr_inbox,
    load_pmr_pairs as load_pmr_pairs,
    load_pmr_pool as load_pmr_pool,
)
from .pools import (
    load_pool as load_pool,
    load_published_scores as load_published_scores,
    load_targets as load_targets,
)
from .sources import DataUnavailable as DataUnavailable
from .surveys import load_electricity as load_electricity, load_rail as load_rail
from .sushi import load_sushi as load_sushi
