import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from wbmind.environment.dm2s.scene import Patch, Picture, Scene, resized, resized_by_strips

NOISE = np.random.default_rng(0).integers(0, 256, (17, 23, 4), np.uint8)
PICTURE = Picture(Image.fromarray(NOISE[..., :3]), Image.fromarray(NOISE[..., 3]))

places, sizes = st.integers(-30, 110), st.integers(1, 60)
colors = st.tuples(*[st.integers(0, 255)] * 3)
patches = st.builds(Patch, places, places, sizes, sizes, colors) | st.builds(
    PICTURE.at, places, places
)
scenes = st.builds(
    Scene, st.just(100), st.just(100), colors, st.lists(patches, max_size=6).map(tuple)
)


@given(
    scenes, st.integers(1, 100), st.sampled_from([Image.Resampling.LANCZOS, Image.Resampling.BOX])
)
def test_resizing_by_strips_is_exact(scene, side, resample):
    assert np.array_equal(resized_by_strips(scene, side, resample), resized(scene, side, resample))


@given(scenes, st.integers(0, 40), st.integers(0, 40), sizes, sizes)
def test_cropping_before_painting_changes_nothing(scene, left, top, width, height):
    whole = np.asarray(scene.paint())
    part = np.asarray(scene.crop(left, top, width, height).paint())

    assert np.array_equal(part, whole[top : top + height, left : left + width])
