from . import plain as plain, rivals as rivals, tables as tables
from .beyond import maps as maps, movies as movies
from .beyond.judgements import (
    correlation_and_gain as correlation_and_gain,
    linear_speed as linear_speed,
    log_speed as log_speed,
    velocity_moments as velocity_moments,
)
from .beyond.maps import (
    DirectionMap as DirectionMap,
    MotionMaps as MotionMaps,
    direction_maps as direction_maps,
)
from .beyond.mended import MENDED as MENDED, detect_mended as detect_mended
from .beyond.movies import translated as translated
from .beyond.percepts import (
    CHANNELS as CHANNELS,
    SeenMotion as SeenMotion,
    Velocity as Velocity,
    VelocityField as VelocityField,
)
from .beyond.pyramid import energy_pyramid as energy_pyramid, pyramid_filters as pyramid_filters
from .beyond.velocity import estimate_velocity as estimate_velocity
from .model import (
    Response as Response,
    channel as channel,
    detect as detect,
    direction_index as direction_index,
    phase_insensitive as phase_insensitive,
    totals as totals,
)
from .stages import Parameters as Parameters
from .stimuli import STIMULI as STIMULI, stimulus as stimulus
