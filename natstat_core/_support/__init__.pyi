from .bands import in_bands as in_bands, over_rows as over_rows
from .checks import (
    Bools as Bools,
    Floats as Floats,
    Ints as Ints,
    Seed as Seed,
    Singles as Singles,
    as_floats as as_floats,
    check_degrees as check_degrees,
    check_range as check_range,
    finite_column as finite_column,
    unmasked as unmasked,
)
from .errors import (
    InputError as InputError,
    check_names as check_names,
    counted as counted,
    unknown_name as unknown_name,
)
from .files import PathLike as PathLike, check_file_size as check_file_size
from .lanes import bare_kernel as bare_kernel, inlined as inlined, kernel as kernel
from .outputs import check_replaceable as check_replaceable, replacing as replacing
from .pixels import (
    as_frames as as_frames,
    as_picture as as_picture,
    frame_stream as frame_stream,
    percentiles as percentiles,
    stretched_grey as stretched_grey,
)
from .results import Plottable as Plottable, Result as Result, describe as describe
from .tables import Origin as Origin, Table as Table
from .threads import map_threads as map_threads, thread_count as thread_count
