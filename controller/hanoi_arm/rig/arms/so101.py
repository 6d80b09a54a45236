"""The `[arm]` table of an SO-101."""

from typing import Annotated, Literal

from pydantic import Field

from hanoi_arm.rig.arms.base import JointArm
from hanoi_arm.rig.fields import Baud, Number, Table

Correction = Annotated[Number, Field(ge=-30, le=30)]


class Zeros(Table):
    """Degrees to add to each joint's calibrated reading to get its true angle."""

    shoulder_pan: Correction = 0
    shoulder_lift: Correction = 0
    elbow_flex: Correction = 0
    wrist_flex: Correction = 0
    wrist_roll: Correction = 0
    gripper: Correction = 0


# In the order of their ids on the bus, from 1.
SERVO_NAMES = tuple(Zeros.model_fields)


class So101Arm(JointArm):
    tools = ("hinged_jaw",)

    driver: Literal["so101"]
    baud: Baud = 1_000_000
    # A LeRobot id or file. None takes the calibration from the servos.
    lerobot_calibration: Annotated[str, Field(min_length=1, max_length=1000)] | None = None
    zero_deg: Zeros = Zeros()
    grip_torque_percent: Annotated[Number, Field(ge=5, le=100)] = 20
    grip_tolerance_mm: Annotated[Number, Field(ge=0.5, le=10)] = 2.5
    # How far a joint may be from its goal at rest, and how much further while it moves.
    settle_deg: Annotated[Number, Field(ge=0.2, le=10)] = 2
    lag_deg: Annotated[Number, Field(ge=0.5, le=30)] = 3

    @property
    def feels_disks(self) -> bool:
        return True
