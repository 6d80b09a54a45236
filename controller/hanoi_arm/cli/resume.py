"""`hanoi resume`: finish the game that was interrupted."""

from contextlib import ExitStack

import click
from click.core import ParameterSource

from hanoi_arm.arms.arm import Hold
from hanoi_arm.cli.playing import Manner, go_ahead, introduce, manner_options, play
from hanoi_arm.cli.ports import connect_arm
from hanoi_arm.cli.recovery import (
    ask_for_board,
    ask_for_whole_board,
    hand_to_operator,
    show_board,
)
from hanoi_arm.cli.rig_options import config_option, speed_option
from hanoi_arm.errors import InputError
from hanoi_arm.motion.planner import Planner
from hanoi_arm.puzzle import Rules, State
from hanoi_arm.rig import load_rig
from hanoi_arm.run.belief import Board, read_board, start_place
from hanoi_arm.run.journal import Journal, Recalled
from hanoi_arm.run.runner import Task


@click.command()
@config_option
@click.option("--state", help='Where the disks are now: "A=3,1 B=2". Leave out one in the tool.')
@click.option("--goal", metavar="STATE", help="Finish here instead of at the game's own goal.")
@click.option(
    "--at-start",
    is_flag=True,
    help="A machine that cannot home has been put back where it stands at power-on.",
)
@speed_option
@manner_options
def resume(
    config: str, state: str | None, goal: str | None, at_start: bool, speed: float, manner: Manner
) -> None:
    """Finish the interrupted game, by the shortest way from what is really there."""
    rig, journal = load_rig(config), Journal.of(config)
    pegs, last = len(rig.pegs), journal.recall()
    if (
        last
        and click.get_current_context().get_parameter_source("speed") is ParameterSource.DEFAULT
    ):
        speed = last.speed
    Planner.shared(rig, speed)
    if last and last.finished and state is not None:
        last = None
    if state is None and (last is None or last.finished):
        raise InputError(
            f"No game on {config} was interrupted. Start one with hanoi run, or give the board "
            "with --state."
        )
    board = None if state is None else read_board(state, pegs, last.belief if last else None)
    wanted = State.parse(goal, pegs) if goal else last.goal if last else None
    if last and last.damage and not board and manner.yes:
        raise InputError(f"{_distrust(last)} Look at the board, and give it with --state.")
    with ExitStack() as stack:
        # Questions come after the handshake, since a board that restarts drops its disk.
        robot = stack.enter_context(connect_arm(rig, manner.port, manner.open_log(stack)))
        robot.control.speed = speed
        introduce(robot)
        if board:
            show_board(board)
        else:
            assert last
            board = _find_out(last, robot.feel(), pegs, manner.yes)
        if robot.device.position_assumed and not at_start:
            if manner.yes:
                raise InputError(
                    "The machine cannot find its position by itself. Lift the tool off any peg, "
                    f"put it at {start_place(rig)}, and add --at-start."
                )
            hand_to_operator(rig)
        wanted = wanted or State.tower(board.state.disks, rig.peg_names[-1], pegs)
        task = Task.resuming(board, wanted, (last and last.rules) or Rules.CLASSIC)
        go_ahead(robot, task, manner.yes)
        journal.overrule(board)
        robot.clear_for(board, last.belief if last else None)
        play(robot, task, manner, robot.device.name, journal)


def _find_out(last: Recalled, felt: Hold, pegs: int, yes: bool) -> Board:
    if last.damage or not last.belief:
        click.echo(_distrust(last), err=True)
        return ask_for_whole_board(last.belief, pegs)
    belief = last.belief
    if yes and not belief.settled(felt):
        raise InputError(
            f"Disk {belief.loose} was on its way, and may be anywhere; the rest are at "
            f"{str(belief.sure) or 'no peg'}. Look, and give the board with --state, leaving "
            "the disk out if it is in the tool."
        )
    return ask_for_board(belief, felt, pegs)


def _distrust(last: Recalled) -> str:
    return f"The journal {last.path} cannot be trusted: {last.damage}."
