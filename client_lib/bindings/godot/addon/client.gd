class_name TickwireClient
extends Node
## A connection to a Tickwire server, and a mirror of what the player may see.
##
## An entity is its id, an [int]. A component or an event is a [Dictionary] of its fields. The node
## polls at the start of each frame while it is in the tree, even if the tree is paused.

signal state_changed(state: State)
## The first [constant CONNECTED] after [method join]. The mirror fills over the next frames.
signal joined
## The join failed, or the connection has ended for good. [method leave] does not emit this.
signal closed(cause: Cause, message: String)
## An input that is set here leaves in this frame.
signal about_to_poll
## The mirror is up to date, and the signals for its changes have been emitted.
signal polled

## The entity is new, or came into view.
signal entity_spawned(entity: int)
signal component_added(entity: int, component: String)
## New values arrived. Motion along a known trajectory is no change.
signal component_changed(entity: int, component: String)
signal component_removed(entity: int, component: String, last: Dictionary)
signal entity_reparented(entity: int)
signal entity_teleported(entity: int)
signal entity_despawned(entity: int)
## It may come back, under the same id.
signal entity_left_view(entity: int)
signal event_received(event: String, fields: Dictionary)
signal payload_progressed(payload: String, received: int, size: int)
signal payload_received(payload: String, bytes: PackedByteArray)
## The server's entity has taken the place of one from [method predict_spawn].
signal spawn_confirmed(stand_in: int, entity: int)
signal spawn_withdrawn(stand_in: int)
## The game has moved the player to another session, where the same ids mean other entities.
signal transferred(player: int)

# A poll or a leave is over. Code that awaits a join goes on here, where it is free to poll.
signal _settled

enum State { CONNECTING, CONNECTED, RESUMING, CLOSED }
enum Cause {
	OTHER, UNREACHABLE, UNAVAILABLE, INCOMPATIBLE, TICKET, REFUSED, KICKED, REPLACED, ENDED,
	NOT_FOUND, LISTED,
}
enum _Mode { INTERPOLATE = 1, PREDICT = 2 }
enum _Change {
	SPAWNED = 1, ADDED, CHANGED, REMOVED, REPARENTED, TELEPORTED, DESPAWNED, LEFT_VIEW, EVENT,
	ANSWERED, REFUSED, UNANSWERED, PROGRESS, PAYLOAD, CONFIRMED, WITHDRAWN, TRANSFERRED,
}

## [code]host:port[/code], or [code]host[/code] for port 7777.
@export var address := "127.0.0.1"
## The default session if this is empty.
@export var session := ""
## In place of [member session]: a request to the server's directory, such as
## [code]{ code = "K7QM2X" }[/code] or [code]{ "match": {}, "players": 2 }[/code].
@export var find := {}
@export var player_name := ""
## Calls [method join] when the node is ready.
@export var auto_join := false
## Runs a little behind the server, so that values move smoothly between ticks.
@export var interpolate := true

@export_group("Login")
@export var ticket := ""
@export var guest_key := ""
@export var client_version := ""
@export var token := ""
## How long the server may be silent or busy before the client gives up.
@export var timeout_ms := 10000

@export_group("Testing")
## Regularly compares the mirror with the server's true values.
@export var verify := false
## Added to the round trip.
@export var latency_ms := 0
@export var jitter_ms := 0
@export_range(0, 100) var loss_percent := 0.0
## Decides the simulated delays and losses.
@export var link_seed := 0

## Runs one tick of one of the player's entities, ahead of the server. It gets a [TickwireStep].
var predict: Callable

## Read only.
var state := State.CLOSED
## The player's entity, or 0 before the join. Read only.
var player := 0
## In the handler of a change or an event, the tick on which it happened. Read only.
var change_tick := 0

var _native := TickwireNative.new()
var _requests: Dictionary[int, TickwireReply] = {}
var _position_component := ""
var _is_polling := false
var _callouts := 0 # calls into the game's code that have not returned
var _joins := 0 # changes with each leave, and so with each join


func _init() -> void:
	process_mode = PROCESS_MODE_ALWAYS
	process_priority = -100


# Not _ready and _process, which a script that extends this one would replace.
func _notification(what: int) -> void:
	if what == NOTIFICATION_READY:
		set_process(true)
		if auto_join:
			join()
	elif what == NOTIFICATION_PROCESS:
		poll()
	elif what == NOTIFICATION_PREDELETE:
		# A handler has freed it, perhaps with its scene. The code below that handler still needs it.
		if _callouts:
			cancel_free()
			queue_free()
		# With its scene, the nodes that a handler or an awaiting function would use may be gone.
		if not is_inside_tree():
			set_block_signals(true)
			_requests.clear()
		leave()


## Leaves any session, and connects with the node's properties. Await it to learn whether it joined.
func join() -> bool:
	leave()
	_native.open({
		address = address, session = session, name = player_name, ticket = ticket,
		guest_key = guest_key, client_version = client_version, token = token,
		timeout_ms = timeout_ms, verify = int(verify), latency_ms = latency_ms,
		jitter_ms = jitter_ms, loss_percent = loss_percent, seed = link_seed,
		find = JSON.stringify(find) if find else "",
	})
	var this_join := _joins
	_set_state(State.CONNECTING)
	while this_join == _joins and state == State.CONNECTING:
		await _settled
	return this_join == _joins and state != State.CLOSED


## Leaves the session at once, and empties the mirror. Freeing the node leaves too.
func leave() -> void:
	_native.close()
	_joins += 1
	player = 0
	var open := _requests.values()
	_requests.clear()
	_set_state(State.CLOSED)
	_callouts += 1
	for reply: TickwireReply in open:
		reply._end(TickwireReply.Outcome.UNANSWERED, "the client has left")
	_settled.emit()
	_callouts -= 1


## Asks the server for its listed sessions, on a connection of its own. Await it. The reply's
## [code]fields.sessions[/code] has them. [param options] may have seats, limit and after.
func list_sessions(filter := {}, options := {}) -> TickwireReply:
	var reply := TickwireReply.new()
	if not is_inside_tree():
		push_error("Tickwire: list_sessions needs the client to be in the tree")
		reply._end(TickwireReply.Outcome.NOT_SENT, "the client is not in the tree")
		return reply
	var lister := TickwireClient.new()
	for property: String in ["address", "ticket", "client_version", "token", "timeout_ms"]:
		lister.set(property, get(property))
	lister.find = options.merged({ list = filter }, true)
	add_child(lister, false, INTERNAL_MODE_BACK)
	await lister.join()
	var status := lister.get_status()
	if status.cause == Cause.LISTED:
		reply._answer("", { sessions = JSON.parse_string(status.found) })
	else:
		reply._end(TickwireReply.Outcome.UNANSWERED, lister.get_error())
	lister.queue_free()
	return reply


## Receives, predicts and emits the signals. Call it yourself only while no frames are running.
func poll() -> void:
	if _is_polling:
		push_error("Tickwire: poll cannot be called from a step, or from the client's signals")
		return
	_is_polling = true
	_callouts += 1
	if state != State.CLOSED:
		about_to_poll.emit()
	if state != State.CLOSED:
		_receive()
	polled.emit()
	_is_polling = false
	_settled.emit()
	_callouts -= 1


## Sets what the player is doing until the next call. Fields that are left out are zero.
func send_input(fields: Dictionary) -> bool:
	return _native.send_input(fields)


## The event arrives once and in order. False unless connected, or while 256 are waiting.
func send_event(event: String, fields := {}) -> bool:
	return _native.send_event(event, fields)


## Sends an event that the game should answer. Await it.
func request(event: String, fields := {}) -> TickwireReply:
	var reply := TickwireReply.new()
	var number: int = _native.send_request(event, fields)
	if number == 0:
		reply._end(TickwireReply.Outcome.NOT_SENT, get_error())
	else:
		_requests[number] = reply
		await reply._ended
	return reply


## Every entity that has the component, or without one all entities, in no lasting order.
func get_entities(component := "") -> PackedInt64Array:
	return _native.get_entities(component)


## The only entity that has the component, or 0 if none or several do.
func get_single(component: String) -> int:
	var entities := get_entities(component)
	return entities[0] if entities.size() == 1 else 0


## A copy of the values to draw. It is empty for a tag, and if the entity lacks the component.
func get_component(entity: int, component: String) -> Dictionary:
	return _or_empty(_native.get_component(entity, component))


func has_component(entity: int, component: String) -> bool:
	return _native.has_component(entity, component)


## The same as of the newest tick received, neither interpolated nor predicted.
func get_newest(entity: int, component: String) -> Dictionary:
	return _or_empty(_native.get_newest(entity, component))


## Whether the entity has the component or tag on the newest tick received.
func has_newest(entity: int, component: String) -> bool:
	return _native.get_newest(entity, component) != null


## Whether the entity belongs to this player.
func owns(entity: int) -> bool:
	return _native.owns(entity)


## The entity's parent, which may be absent from the mirror, or 0.
func get_entity_parent(entity: int) -> int:
	return _native.get_parent(entity)


## The first two fields of the game's position component, or zero if the entity has none.
func get_position_2d(entity: int) -> Vector2:
	var fields := _get_position(entity).values()
	return Vector2(fields[0], fields[1]) if fields else Vector2.ZERO


## Its fields x, y and z. A position with only two coordinates lies on the ground.
func get_position_3d(entity: int) -> Vector3:
	var at := _get_position(entity)
	if at.has_all(["x", "y", "z"]):
		return Vector3(at.x, at.y, at.z)
	var fields := at.values()
	return Vector3(fields[0], 0, fields[1]) if fields else Vector3.ZERO


## Predicts that the game spawns an entity with this player's key, and returns its stand-in, or 0.
## [param components] is like [code]{ Bullet = {}, Position = { x = 1 } }[/code].
func predict_spawn(key: int, components: Dictionary) -> int:
	if not predict.is_valid():
		push_error("Tickwire: predicting a spawn needs a predict function")
	elif player and not is_synced("tw_spawn_key"):
		push_error("Tickwire: the game has no tw_spawn_key, so no spawn can be predicted")
	else:
		_set_mode()
		return _native.predict_spawn(key, components)
	return 0


## Whether the server syncs a component of this name. False before the join.
func is_synced(component: String) -> bool:
	return _native.is_synced(component)


func get_component_names() -> PackedStringArray:
	return _native.get_component_names()


## The library's figures, such as [code]round_trip_ms[/code] and [code]corrections[/code].
func get_status() -> Dictionary:
	return _native.get_status()


## How many of the bytes received were this component's values.
func get_bytes_of(component: String) -> int:
	return _native.get_bytes_of(component)


## One line: why the client closed, or else why a call last failed.
func get_error() -> String:
	return _native.get_error() if player or state == State.CLOSED else "the client is not connected"


static func _or_empty(fields: Variant) -> Dictionary:
	return {} if fields == null else fields


func _get_position(entity: int) -> Dictionary:
	return get_component(entity, _position_component) if _position_component else {}


func _set_mode() -> void:
	_native.set_mode(
			(_Mode.INTERPOLATE if interpolate else 0) | (_Mode.PREDICT if predict.is_valid() else 0))


# Any handler may leave or join again. What is left of this poll is then no longer true.
func _receive() -> void:
	var this_join := _joins
	_set_mode()
	var new_state: State = _native.poll(Time.get_ticks_usec() / 1e6)
	var status := get_status()
	var is_joining: bool = status.player and not player
	player = status.player
	_position_component = status.position

	if is_joining:
		_set_state(State.CONNECTED)
		if this_join == _joins:
			joined.emit()
	if this_join == _joins and new_state != State.CLOSED:
		_set_state(new_state)
	_run_steps()
	_emit_changes()
	if this_join == _joins and new_state == State.CLOSED:
		var message: String = _native.get_error()
		_set_state(State.CLOSED)
		closed.emit(status.cause, message)


func _set_state(new_state: State) -> void:
	if new_state != state:
		state = new_state
		_callouts += 1
		state_changed.emit(state)
		_callouts -= 1


func _run_steps() -> void:
	while predict.is_valid():
		var fields: Dictionary = _native.next_step()
		if not fields:
			return
		var step := TickwireStep.new(_native, fields)
		_call_predict(step)
		step._finish()


# A call that fails ends the function that makes it, so this one does nothing else.
func _call_predict(step: TickwireStep) -> void:
	predict.call(step)


func _emit_changes() -> void:
	var change: Dictionary = _native.next_change()
	while change:
		change_tick = change.tick
		_emit_change(change)
		change = _native.next_change()


func _emit_change(change: Dictionary) -> void:
	match change.kind:
		_Change.CHANGED: component_changed.emit(change.entity, change.name)
		_Change.SPAWNED: entity_spawned.emit(change.entity)
		_Change.ADDED: component_added.emit(change.entity, change.name)
		_Change.REMOVED: component_removed.emit(change.entity, change.name, change.data)
		_Change.REPARENTED: entity_reparented.emit(change.entity)
		_Change.TELEPORTED: entity_teleported.emit(change.entity)
		_Change.DESPAWNED: entity_despawned.emit(change.entity)
		_Change.LEFT_VIEW: entity_left_view.emit(change.entity)
		_Change.EVENT: event_received.emit(change.name, change.data)
		_Change.ANSWERED: _take_request(change)._answer(change.name, change.data)
		_Change.REFUSED: _take_request(change)._end(TickwireReply.Outcome.REFUSED, change.data)
		_Change.UNANSWERED: _take_request(change)._end(TickwireReply.Outcome.UNANSWERED, change.data)
		_Change.PROGRESS: payload_progressed.emit(change.name, change.received, change.size)
		_Change.PAYLOAD: payload_received.emit(change.name, change.data)
		_Change.CONFIRMED: spawn_confirmed.emit(change.entity, change.data)
		_Change.WITHDRAWN: spawn_withdrawn.emit(change.entity)
		_Change.TRANSFERRED: transferred.emit(change.entity)


func _take_request(change: Dictionary) -> TickwireReply:
	var reply := _requests[change.request]
	_requests.erase(change.request)
	return reply
