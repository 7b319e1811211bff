class_name Rules
## What the client shares with the server: examples/arena/walk.c, and the gun.

const ARENA_SIDE := 200.0
const BODY_RADIUS := 0.75
const FULL_HEALTH := 100.0
const ENEMY_HEALTH := 50.0
const PLAYER_SPEED := 10.0
const BULLET_SPEED := 30.0
const SHOTS_PER_SECOND := 10.0


## One tick of a living player. The server computes in floats, and a prediction is right only if
## every bit is the same. So each operation is rounded, in the order in which the C code does it.
static func walk(at: Dictionary, heading: Dictionary, step: TickwireStep) -> void:
	var x: float = step.input.move_x
	var y: float = step.input.move_y
	var length := _f32(sqrt(_f32(_f32(x * x) + _f32(y * y))))
	var distance := _f32(_f32(PLAYER_SPEED * step.dt) / maxf(1, length))
	at.x = clampf(_f32(at.x + _f32(x * distance)), 0, ARENA_SIDE)
	at.y = clampf(_f32(at.y + _f32(y * distance)), 0, ARENA_SIDE)
	heading.angle = step.input.aim


## Whether the player's gun fires in this step. If so, it counts the shot.
static func fire(shots: Dictionary, step: TickwireStep) -> bool:
	if not step.input.fire or step.tick < shots.ready_tick:
		return false
	shots.count += 1
	shots.ready_tick = step.tick + roundi(1 / step.dt / SHOTS_PER_SECOND)
	return true


## One tick of a predicted bullet. It need not be exact, since the server's takes its place.
static func fly(at: Dictionary, heading: Dictionary, step: TickwireStep) -> void:
	at.x += BULLET_SPEED * cos(heading.angle) * step.dt
	at.y += BULLET_SPEED * sin(heading.angle) * step.dt


static func _f32(value: float) -> float:
	return TickwireStep.f32(value)
