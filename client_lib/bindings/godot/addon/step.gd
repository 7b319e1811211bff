class_name TickwireStep
extends RefCounted
## One tick of one predicted entity, for [member TickwireClient.predict] to run as the server will.

var entity: int
var tick: int
## The game's input, rounded as the server will have it.
var input: Dictionary
## The tick's length in seconds.
var dt: float
## True if this step has run before, so that its sounds and effects have been played.
var replay: bool

var _native: TickwireNative
var _predicted: Dictionary[String, Dictionary] = {}


func _init(native: TickwireNative, fields: Dictionary) -> void:
	_native = native
	entity = fields.entity
	tick = fields.tick
	input = fields.input
	dt = fields.dt
	replay = fields.replay


## The component's fields, for the step to change. They are stored when the step returns. The
## dictionary is empty if the entity has no such predicted component.
func predicted(component: String) -> Dictionary:
	if not _native:
		push_error("Tickwire: a step cannot be used after the predict function has returned")
		return {}
	if component not in _predicted:
		var fields: Variant = _native.get_predicted(entity, component)
		if fields == null:
			return {}
		_predicted[component] = fields
	return _predicted[component]


## Rounds to 32 bits, as a game in C does after each operation on floats.
static func f32(value: float) -> float:
	return PackedFloat32Array([value])[0]


func _finish() -> void:
	for component in _predicted:
		_native.set_predicted(entity, component, _predicted[component])
	_native = null
