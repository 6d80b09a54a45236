"""Ends a simulated game at the first thing that a person watching would stop it for."""

from collections.abc import Callable
from dataclasses import replace

from hanoi_arm.errors import ArmError
from hanoi_arm.motion.steps import Follow, Release
from hanoi_arm.puzzle import State
from hanoi_arm.run.events import Event, MoveDone, StepStarted
from hanoi_arm.run.runner import Result
from hanoi_arm.sim.geometric import GeometricWorld
from hanoi_arm.sim.world import World

CHECK_THE_PEG = "Check that peg's position in the rig file."
PRACTICE = "The tool cannot feel this, so on a real arm it is for you to stop the game."


class Witness:
    """It speaks only once the runner's own checks have let something pass."""

    def __init__(self, world: World, stop: Callable[[], None]) -> None:
        self.world, self._stop = world, stop
        self._collision: str | None = None
        self._before = world.collisions

    def watch(self, world: World) -> None:
        if world.collisions > self._before and not self._collision:
            hit = world.recent_collisions[self._before - world.collisions]
            self._collision = (
                f"Collision in the simulation at {hit.t_s:.2f} s: {hit.what}. {CHECK_THE_PEG}"
            )
            self._stop()

    def listen(self, event: Event) -> None:
        held = self.world.held
        match event:
            case StepStarted(Follow(carries=True), _, belief) if (
                belief.loose and held != belief.loose
            ):
                raise ArmError(
                    f"In the simulation the tool picked up {f'disk {held}' if held else 'nothing'} "
                    f"at peg {belief.state.peg_of(belief.loose)}, not disk {belief.loose}. "
                    + (PRACTICE if self._slip_injected else CHECK_THE_PEG)
                )
            case StepStarted(Release(disk, peg), _, belief) if self._lost(belief.state):
                raise ArmError(f"In the simulation disk {disk} was lost on the way to peg {peg}.")
            case MoveDone(_, move) if held:
                raise ArmError(
                    f"In the simulation disk {held} stayed in the tool at peg {move.target}. "
                    + (PRACTICE if self._slip_injected else "Raise tool.release_s.")
                )

    def verdict(self, result: Result, goal: State) -> Result:
        """The result as the world has it."""
        truth = self.world.truth()
        error = self._collision or result.error
        if not error and truth.state != result.state:
            error = f"The arm believes that the board is {result.state}, but it is not."
        solved = truth.state == str(goal) and not self._collision
        return replace(
            result, solved=solved, state=truth.state, collisions=truth.collisions, error=error
        )

    @property
    def _slip_injected(self) -> bool:
        world = self.world
        return isinstance(world, GeometricWorld) and bool(world.board.eluding or world.sticking)

    def _lost(self, believed: State) -> bool:
        return not self.world.held and self.world.state() != str(believed)
