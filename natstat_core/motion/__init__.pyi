from . import rivals as rivals
from .maps import (
    DirectionMap as DirectionMap,
    MotionMaps as MotionMaps,
    direction_maps as direction_maps,
)
from .mended import MENDED as MENDED, detect_mended as detect_mended
from .model import (
    Response as Response,
    channel as channel,
    detect as detect,
    direction_index as direction_index,
    totals as totals,
)
from .pyramid import energy_pyramid as energy_pyramid, pyramid_filters as pyramid_filters
from .stages import Parameters as Parameters
from .stimuli import STIMULI as STIMULI, stimulus as stimulus, translated as translated
