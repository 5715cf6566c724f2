"""A periphery with no salience: a control for what guiding the eye by contrast adds."""

from wbmind.architecture.messages.base import Array
from wbmind.architecture.messages.vision import Place, Spot
from wbmind.modules.periphery.places import SIDES, PlacePeriphery


class UniformPeriphery(PlacePeriphery):
    """Knows which places are occupied, but no point of the screen stands out from another."""

    def locate(self, site: Array, salience: Array) -> Place:
        rim = [
            Spot(at_px=self.to_px(site + self.params.rim_cells * side), salience=1.0)
            for side in self.rng.permutation(SIDES)
        ]
        return Place(present=True, centre_px=self.to_px(site), salience=1.0, rim=tuple(rim))

    def peak(self, salience: Array) -> Spot:
        middle = self.body.screen_px / 2
        return Spot(at_px=(middle, middle), salience=0.0)
