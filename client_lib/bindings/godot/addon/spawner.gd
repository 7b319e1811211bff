class_name TickwireSpawner
extends Node
## Keeps one instance of a scene for each entity that has a component, and moves it in each frame.
##
## The instances become children of the spawner's parent. One whose script has the variable
## [code]entity[/code] or [code]client[/code] gets that set before it enters the tree.

signal spawned(node: Node, entity: int)
## The node is freed at the end of the frame.
signal despawned(node: Node, entity: int)

@export var client: TickwireClient:
	set = _set_client
## The name of the component or tag.
@export var component := ""
@export var scene: PackedScene
## Multiplies positions: pixels for each of the game's units, or in 3D metres.
@export var position_scale := 1.0
## The field that turns the instance, such as [code]Heading.angle[/code]: an angle in radians, or in
## 3D also a quaternion. If this is empty, the instance does not turn.
@export var rotation_field := ""

var _nodes := {} # by entity; a script may have freed one
var _mistake := ""
var _callouts := 0 # calls into the game's code that have not returned


## The entity's instance, or null.
func get_node_of(entity: int) -> Node:
	return _nodes[entity] if is_instance_valid(_nodes.get(entity)) else null


func _notification(what: int) -> void:
	if what == NOTIFICATION_READY:
		_check_client.call_deferred()
	elif what == NOTIFICATION_PREDELETE:
		# A handler has freed it, perhaps with its scene. The code below that handler still needs it.
		if _callouts:
			cancel_free()
			queue_free()
		for entity: int in _nodes:
			if get_node_of(entity):
				get_node_of(entity).queue_free()


func _check_client() -> void:
	if not client:
		_complain("it has no client")


func _set_client(new_client: TickwireClient) -> void:
	if is_instance_valid(client):
		client.polled.disconnect(_update)
		client.spawn_confirmed.disconnect(_hand_over)
		client.transferred.disconnect(_despawn_all.unbind(1))
		client.joined.disconnect(_despawn_all)
		client.tree_exiting.disconnect(_despawn_all)
	_despawn_all()
	client = new_client
	if client:
		client.polled.connect(_update)
		client.spawn_confirmed.connect(_hand_over)
		client.transferred.connect(_despawn_all.unbind(1))
		client.joined.connect(_despawn_all)
		client.tree_exiting.connect(_despawn_all)


func _update() -> void:
	if not is_inside_tree():
		return
	if not client.player or not _is_set_up():
		_despawn_all()
		return
	var entities := client.get_entities(component)
	var turn := rotation_field.split(".", false)
	for entity in entities:
		if entity in _nodes:
			_place(get_node_of(entity), entity, turn)
			continue
		_spawn(entity, turn)
		if not _is_playing():
			return
	if _nodes.size() > entities.size():
		for entity: int in _nodes.keys():
			if _is_playing() and not client.has_component(entity, component):
				_despawn(entity)


# Any handler may leave, change the scene, or take the client away.
func _is_playing() -> bool:
	return is_inside_tree() and is_instance_valid(client) and client.player != 0


func _is_set_up() -> bool:
	var turn := rotation_field.split(".")
	if not scene or not scene.can_instantiate():
		return _complain("it has no scene")
	if not client.is_synced(component):
		return _complain("the server syncs no component '%s'" % component)
	if rotation_field and (turn.size() != 2 or not client.is_synced(turn[0])):
		return _complain("rotation_field must name a synced component and its field, with a dot")
	return true


# Says it once, and not in every frame.
func _complain(mistake: String) -> bool:
	if mistake != _mistake:
		push_error("Tickwire: spawner %s: %s" % [name, mistake])
	_mistake = mistake
	return false


func _spawn(entity: int, turn: PackedStringArray) -> void:
	var node := scene.instantiate()
	_nodes[entity] = node
	node.set("client", client)
	node.set("entity", entity)
	# It moves in frames and not in physics ticks, so Godot must not interpolate it again.
	node.physics_interpolation_mode = PHYSICS_INTERPOLATION_MODE_OFF
	_place(node, entity, turn)
	_callouts += 1
	get_parent().add_child(node)
	spawned.emit(node, entity)
	_callouts -= 1


func _place(node: Node, entity: int, turn: PackedStringArray) -> void:
	if node is Node3D:
		node.position = client.get_position_3d(entity) * position_scale
	elif node is Node2D or node is Control:
		node.position = client.get_position_2d(entity) * position_scale
	else:
		return
	var fields := client.get_component(entity, turn[0]) if turn.size() == 2 else {}
	if fields:
		_turn(node, fields.get(turn[1]))


func _turn(node: Node, value: Variant) -> void:
	if value is Quaternion and node is Node3D:
		node.quaternion = value.normalized() if value.length_squared() else Quaternion.IDENTITY
	elif value is float and node is Node3D:
		node.rotation.y = -value # the game's second axis is Godot's z
	elif value is float:
		node.rotation = value
	else:
		_complain("%s is not an angle, or a quaternion for a Node3D" % rotation_field)


# A predicted spawn keeps its instance, so that its trails and sounds go on.
func _hand_over(stand_in: int, entity: int) -> void:
	var node := get_node_of(stand_in)
	if node and entity not in _nodes:
		_nodes.erase(stand_in)
		_nodes[entity] = node
		node.set("entity", entity)


func _despawn(entity: int) -> void:
	var node := get_node_of(entity)
	_nodes.erase(entity)
	if node:
		node.queue_free()
		_callouts += 1
		despawned.emit(node, entity)
		_callouts -= 1


func _despawn_all() -> void:
	for entity: int in _nodes.keys():
		_despawn(entity)
