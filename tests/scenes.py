"""Stereo scenes, written to disk as their data sets describe them."""

import numpy as np
from PIL import Image


def write_scene(folder, scene, swapped=False):
    folder.mkdir(parents=True)
    views = (scene.right, scene.left) if swapped else (scene.left, scene.right)
    for name, view in zip(("im0.png", "im1.png"), views, strict=True):
        Image.fromarray(np.round(view * 65535).astype(np.uint16)).save(folder / name)
    camera, (rows, columns) = scene.camera, scene.left.shape
    disparity = np.nan_to_num(camera.disparity_of(scene.range), nan=np.inf)
    header = f"Pf\n{columns} {rows}\n-1.0\n".encode()
    (folder / "disp0GT.pfm").write_bytes(header + disparity[::-1].astype("<f4").tobytes())
    (fx, fy), (cx, cy) = camera.focal, camera.centre
    (folder / "calib.txt").write_text(
        f"cam0=[{fx} 0 {cx}; 0 {fy} {cy}; 0 0 1]\ndoffs={camera.offset}\n"
        f"baseline={1000 * camera.baseline}\nwidth={columns}\nheight={rows}\n"
    )
    return folder
