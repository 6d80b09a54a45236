"""Turns a timed path into goals and speeds that make the servos' own ramps follow it.

A servo brakes so as to stop at its goal. Given the point where it should be now, it trails by its
braking distance, and a fast joint trails more than a slow one, which bends the path. So every goal
is one point further along the path, just past that distance, and the speeds do the steering. If the
host falls silent, the arm comes to rest at that point, and later sets off gently from there.
"""

import numpy as np

from hanoi_arm.arms.so101.registers import ACCELERATION_UNIT, MAX_ACCELERATION
from hanoi_arm.motion.kinematics import Array

# In ticks/s²: the servos' ramp, and the part of it that is kept for regaining speed.
RAMP = ACCELERATION_UNIT * MAX_ACCELERATION
SPARE_RAMP = RAMP / 4
GRID_S = 0.001
# Rows either side over which a velocity is taken, which smooths the corners between path samples.
SMOOTHING = 5
# Ticks/s of extra speed for each tick that the encoder is behind.
GAIN = 10.0
CREEP_TICKS_S = 30.0
# About how long a change of offset takes.
OFFSET_S = 0.06
# The longest wait between setpoints that is taken for a slow host's habit, and not a hiccup.
SLOWEST_PERIOD_S = 0.04


class Tracker:
    def __init__(self, times: Array, ticks: Array, period_s: float, now: float) -> None:
        self._end = float(times[-1])
        self._last_row = int(self._end / GRID_S) + 1
        grid = np.arange(-SMOOTHING, self._last_row + 1 + SMOOTHING) * GRID_S
        padded = np.stack([np.interp(grid, times, column) for column in ticks.T], axis=1)
        self._ticks = padded[SMOOTHING:-SMOOTHING]
        travel = padded[2 * SMOOTHING :] - padded[: -2 * SMOOTHING]
        self._velocity = np.rint(travel / (2 * SMOOTHING * GRID_S))
        # These are lists, since numpy is slower for a handful of numbers.
        self._trims = [0.0] * ticks.shape[1]
        # Ticks added to the whole path: so far, and in the end.
        self.offsets, self.aim = [0.0] * ticks.shape[1], [0.0] * ticks.shape[1]
        self._period_s = self._usual_s = period_s
        # In the path's time: how far the arm has got, how far its goals are, and how fast it goes.
        self._progress = self._reach = 0.0
        self._rate = 1.0
        # In the clock's: the last setpoint, how long the servos hold its speed, and then brake.
        self._sent_at, self._cruise_s, self._brake_s = now, 2 * period_s, 0.0

    def progress_s(self, now: float) -> float:
        return self._reckon(now)[0]

    def left_s(self, now: float) -> float:
        return self._end - self.progress_s(now)

    def setpoint(self, now: float) -> tuple[list[float], list[float]]:
        """Goals in ticks and speeds in ticks/s, to be sent at once."""
        self._progress, rate = self._reckon(now)
        if waited := min(now - self._sent_at, SLOWEST_PERIOD_S):
            self._usual_s += (waited - self._usual_s) / 8
        row = self._row(self._progress + rate * self._usual_s / 2)
        velocity = self._velocity[row].tolist()
        fastest = max(max(velocity), -min(velocity), 1)
        self._rate = rate = min(rate + SPARE_RAMP * self._usual_s / fastest, 1.0)
        self._sent_at, self._brake_s = now, rate * fastest / RAMP
        self._cruise_s = self._usual_s + self._period_s
        lead_s = rate * (self._cruise_s + self._brake_s / 2)
        self._reach = max(self._reach, self._progress + lead_s)

        ahead = self._row(self._reach)
        goals, speeds = self._ticks[ahead].tolist(), []
        for joint, later in enumerate(self._velocity[ahead].tolist()):
            # A joint that turns back before then must first be sent to where it turns.
            if later * velocity[joint] < 0 and row < ahead:
                way = self._ticks[row:ahead, joint]
                goals[joint] = float(way.max() if later < 0 else way.min())
            drift = (self.aim[joint] - self.offsets[joint]) / OFFSET_S
            self.offsets[joint] += drift * self._usual_s
            goals[joint] += self.offsets[joint]
            speed = abs(rate * velocity[joint] + self._trims[joint] + drift)
            speeds.append(speed if speed > CREEP_TICKS_S else CREEP_TICKS_S)
        return goals, speeds

    def steer(self, errors: list[float]) -> None:
        """By how far the encoders are behind."""
        self._trims = [GAIN * error for error in errors]

    def beyond_delay(self, at: float, errors: list[float], delay_s: float) -> list[float]:
        """Each joint's error beyond what `delay_s` would explain."""
        progress, rate = self._reckon(at)
        joints = zip(errors, self._velocity[self._row(progress)].tolist(), strict=True)
        return [abs(error) - abs(velocity) * rate * delay_s for error, velocity in joints]

    def _reckon(self, now: float) -> tuple[float, float]:
        """The progress and rate that the last setpoint will have led to."""
        waited = now - self._sent_at
        late = waited - self._cruise_s
        if late <= 0:
            return self._progress + self._rate * waited, self._rate
        if late >= self._brake_s:
            return self._reach, 0.0
        braked = late / self._brake_s
        return self._progress + self._rate * (waited - late * braked / 2), self._rate * (1 - braked)

    def _row(self, progress: float) -> int:
        return min(int(progress / GRID_S + 0.5), self._last_row)
