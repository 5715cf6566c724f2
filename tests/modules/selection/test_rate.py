import pytest
from hypothesis import given
from hypothesis import strategies as st

from wbmind.modules.selection.rate import THALAMIC_THRESHOLD, internal_pallidum


@given(st.lists(st.floats(0, 0.4), min_size=1, max_size=15), st.data())
def test_only_the_most_salient_channel_is_disinhibited(rivals, data):
    winner = data.draw(st.integers(0, len(rivals)))
    saliences = [*rivals[:winner], 0.8, *rivals[winner:]]
    released = [drive < THALAMIC_THRESHOLD for drive in internal_pallidum(saliences, 0.2)]
    assert released == [channel == winner for channel in range(len(saliences))]


@pytest.mark.parametrize(("saliences", "dopamine"), [([0, 0, 0], 0.2), ([0.8, 0.1], 0.0)])
def test_nothing_is_released_without_salience_or_without_dopamine(saliences, dopamine):
    assert min(internal_pallidum(saliences, dopamine)) > THALAMIC_THRESHOLD
