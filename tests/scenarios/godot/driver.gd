extends SceneTree
## The driver of the Godot addon. See ../README.md.

const PROPERTIES := { name = "player_name", seed = "link_seed" }

var players := {}


class Player:
	var id: String
	var client := TickwireClient.new()
	var speed := 3
	var requests := 0

	func _init(named: String) -> void:
		id = named
		client.state_changed.connect(note_state)
		client.closed.connect(func(cause, message): note("state", "closed", word_for(cause), message))
		for kind in ["spawned", "reparented", "teleported", "despawned", "left_view"]:
			client.connect("entity_" + kind, func(entity): note(kind, entity))
		client.component_added.connect(func(entity, name): note("added", entity, name))
		client.component_changed.connect(func(entity, name): note("changed", entity, name))
		client.component_removed.connect(func(entity, name, _last): note("removed", entity, name))
		client.transferred.connect(func(entity): note("transferred", entity))
		client.spawn_withdrawn.connect(func(entity): note("withdrawn", entity))
		client.spawn_confirmed.connect(func(entity, next): note("confirmed", entity, next))
		client.event_received.connect(note_event)
		client.payload_progressed.connect(func(name, got, size): note("progress", name, got, size))
		client.payload_received.connect(note_payload)

	func note(...words: Array) -> void:
		print(id, "\t", "\t".join(words))

	func word_for(cause: int) -> String:
		return TickwireClient.Cause.find_key(cause).to_lower()

	func show_values(values: Dictionary) -> String:
		var show := func(value): return var_to_str(value) if value is float else value
		return "\t".join(values.keys().map(func(key): return "%s=%s" % [key, show.call(values[key])]))

	func show_items(bag: Dictionary) -> String:
		return ",".join(bag.items.map(func(item): return "%d:%d" % [item.kind, item.count]))

	func note_state(state: TickwireClient.State) -> void:
		if state in [TickwireClient.State.CONNECTED, TickwireClient.State.RESUMING]:
			note("state", TickwireClient.State.find_key(state).to_lower())

	func note_event(name: String, fields: Dictionary) -> void:
		match name:
			"Sample": client.send_event(name, fields)
			"Pack": note("event", name, show_items(fields))
			_: note("event", name, fields.text, fields.number)

	func note_payload(name: String, bytes: PackedByteArray) -> void:
		note("payload", name, bytes.size(), Array(bytes).reduce(func(a, b): return a + b, 0))

	func walk(step: TickwireStep) -> void:
		if step.entity == client.player:
			step.predicted("Position").x += speed * step.input.x * step.dt

	func do_connect(...options: Array) -> void:
		for option: String in options:
			var key := option.get_slice("=", 0)
			var value := option.substr(key.length() + 1)
			var property: String = PROPERTIES.get(key, key)
			assert(property in client, "there is no property " + property)
			if key == "predict":
				client.predict = walk if value == "1" else Callable()
			elif key == "find":
				client.find = str_to_var(value)
			elif client.get(property) is String:
				client.set(property, value)
			else:
				client.set(property, str_to_var(value))
		client.join()

	func do_mode(interpolate: String, predict: String) -> void:
		client.interpolate = interpolate == "1"
		client.predict = walk if predict == "1" else Callable()

	func do_input(x: String) -> void:
		client.send_input({ x = int(x) })

	func do_speed(value: String) -> void:
		speed = int(value)

	func do_send(verb: String, number: String) -> void:
		client.send_event("Order", { verb = verb, number = int(number) })

	func do_request(verb: String, number: String) -> void:
		requests += 1
		var serial := requests
		var reply := await client.request("Order", { verb = verb, number = int(number) })
		if reply.name:
			note("answered", serial, reply.fields.text, reply.fields.number)
		elif reply.ok:
			note("answered", serial)
		else:
			note(TickwireReply.Outcome.find_key(reply.outcome).to_lower(), serial, reply.reason)

	func do_pack(text: String) -> void:
		var items := []
		for item in text.split(",", false):
			items.append({ kind = int(item.get_slice(":", 0)), count = int(item.get_slice(":", 1)) })
		client.send_event("Pack", { items = items })

	func do_spawn(key: String) -> void:
		note("stand_in", client.predict_spawn(int(key), { Position = {} }))

	func do_look() -> void:
		for entity in client.get_entities("Position"):
			var seen := { x = client.get_component(entity, "Position").x, owned = int(client.owns(entity)) }
			if client.has_newest(entity, "Position"):
				seen.newest_x = client.get_newest(entity, "Position").x
			if client.get_entity_parent(entity):
				seen.parent = client.get_entity_parent(entity)
			if client.has_component(entity, "Marker"):
				seen.marker = client.get_component(entity, "Marker").number
			if client.has_component(entity, "Bag"):
				seen.bag = show_items(client.get_component(entity, "Bag"))
			note("entity", entity, show_values(seen))

	func do_status() -> void:
		var status := client.get_status()
		status.cause = word_for(status.cause)
		status.complete = int(status.complete)
		status.position_bytes = client.get_bytes_of("Position")
		note("status", show_values(status))


func _initialize() -> void:
	var line := OS.read_string_from_stdin(65536)
	while line:
		run(Array(line.split("\t")))
		print("done")
		line = OS.read_string_from_stdin(65536)
	for player: Player in players.values():
		player.client.free()
	quit()


func run(words: Array) -> void:
	match words[0]:
		"poll":
			for player: Player in players.values():
				player.client.poll()
		"close":
			players[words[1]].client.free()
			players.erase(words[1])
		var command:
			if command == "connect":
				players[words[1]] = Player.new(words[1])
			players[words[1]].callv("do_" + command, words.slice(2))
