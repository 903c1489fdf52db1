from .cube import CubeWidget as CubeWidget
from .motion import MotionWidget as MotionWidget, motion_explorer as motion_explorer
from .occluder import OccluderWidget as OccluderWidget
