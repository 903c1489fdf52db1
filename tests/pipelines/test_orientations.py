import numpy as np
import pytest
from PIL import Image

from natstat_core.pipelines.measure_contours import measure_orientations


@pytest.mark.parametrize("size", [96, 300])
def test_stripes_are_counted_at_their_orientation_and_turn_with_the_picture(tmp_path, size):
    row, column = np.indices((size, size + 20))
    across = column * np.sin(np.radians(15)) + row * np.cos(np.radians(15))
    Image.fromarray(np.uint8(128 + 100 * np.sin(across / 3))).save(tmp_path / "stripes.png")
    table = measure_orientations([tmp_path / "stripes.png"])
    (counts,) = table.counts
    assert table.angles[counts.argmax(axis=1)].tolist() == [15, 45]
    assert (counts.max(axis=1) > 0.95 * counts.sum(axis=1)).all()
