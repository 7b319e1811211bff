extends "suite.gd"
## What the shared scenarios leave to each binding: its nodes, and misuse.

const State := TickwireClient.State


func new_client() -> TickwireClient:
	var client := TickwireClient.new()
	client.address = address
	client.find = { create = {} }
	root.add_child(client)
	return client


func join(predict := Callable()) -> TickwireClient:
	var client := new_client()
	client.predict = predict
	check(await client.join())
	await until(func(): return client.has_component(client.player, "Position"))
	return client


func add_spawner(client: TickwireClient, model: Node, rotation_field := "") -> TickwireSpawner:
	var spawner := TickwireSpawner.new()
	spawner.scene = PackedScene.new()
	spawner.scene.pack(model)
	model.free()
	spawner.client = client
	spawner.component = "Crate"
	spawner.position_scale = 10
	spawner.rotation_field = rotation_field
	root.add_child(spawner)
	return spawner


func drop_crate(client: TickwireClient) -> int:
	client.send_event("Order", { verb = "drop" })
	await until(func(): return client.get_entities("Crate"))
	await process_frame
	same(client.get_single("Position"), 0) # the player has one too
	return client.get_single("Crate")


func test_spawners_place_nodes_in_2d_and_3d() -> void:
	var client := await join()
	var flat := add_spawner(client, Node2D.new(), "Pose.angle")
	var upright := add_spawner(client, Node3D.new(), "Pose.angle")
	var free := add_spawner(client, Node3D.new(), "Pose.turn")
	var crate := await drop_crate(client)
	var node: Node2D = flat.get_node_of(crate)
	same(node.get_parent(), root)
	check(node.position.distance_to(Vector2(10, 20)) < 0.02 and node.rotation == 0.5)
	check(upright.get_node_of(crate).position.distance_to(Vector3(10, 20, 30)) < 0.02)
	check(upright.get_node_of(crate).basis.x.is_equal_approx(Vector3(cos(0.5), 0, sin(0.5))))
	check(free.get_node_of(crate).basis.y.distance_to(Vector3.BACK) < 0.001)

	var gone := []
	flat.despawned.connect(func(_node, entity): gone.append(entity))
	upright.get_node_of(crate).free()
	client.send_event("Order", { verb = "clear" })
	await until(func(): return gone)
	await frames(2)
	same(gone, [crate])
	check(not is_instance_valid(node) and not free.get_node_of(crate))


func test_a_node_moves_between_ticks() -> void:
	var client := await join()
	var spawner := add_spawner(client, Node3D.new())
	spawner.component = "Trail"
	client.send_input({ x = 1 })
	await until(func(): return spawner.get_node_of(client.player))
	# A tick moves it by exactly 1.
	await until(func(): return absf(fmod(spawner.get_node_of(client.player).position.x, 1) - 0.5) < 0.2)


func test_a_predicted_spawn_keeps_its_node() -> void:
	var client := await join(func(_step): pass)
	var spawner := add_spawner(client, Node2D.new())
	var nodes := []
	spawner.spawned.connect(func(node, _entity): nodes.append(node))
	client.send_event("Order", { verb = "drop" })
	check(client.predict_spawn(7, { Crate = {}, Position = { x = 1 } }) != 0)
	var ids: Array = await client.spawn_confirmed
	await frames(2)
	same(nodes, [spawner.get_node_of(ids[1])])


func test_nodes_go_with_their_session() -> void:
	for end: String in ["travel", "leave", "join", "free"]:
		var client := await join()
		var spawner := add_spawner(client, Node2D.new())
		spawner.component = "Trail"
		var made: Array = await spawner.spawned
		if end == "travel":
			client.send_event("Order", { verb = end })
		else:
			client.call_deferred(end)
		await until(func(): return not is_instance_valid(made[0]))


func test_a_wrong_spawner_says_so_once() -> void:
	var client := await join()
	await drop_crate(client)
	for case: Array in [
		["scene", null, "it has no scene"], ["component", "Box", "no component 'Box'"],
		["rotation_field", "Pose", "with a dot"], ["rotation_field", "Pose.seat", "is not an angle"],
		["rotation_field", "Pose.turn", "for a Node3D"], ["client", null, "it has no client"],
	]:
		add_spawner(client, Node2D.new()).set(case[0], case[1])
		await frames(4)
		reported(case[2])


func test_a_step_changes_a_list() -> void:
	var client := await join(func(step):
		if step.input.jump:
			step.predicted("Trail").marks = PackedByteArray([9]))
	same(client.get_component(client.player, "Trail"), { marks = [1, 2] })
	client.send_input({ jump = true })
	await until(func(): return client.get_newest(client.player, "Trail").marks == [9])
	same(client.get_component(client.player, "Trail"), { marks = [9] })
	check(client.get_status().corrections <= client.get_status().late_inputs)


func test_players_find_each_other() -> void:
	var pair := [new_client(), new_client()]
	for client: TickwireClient in pair:
		client.find = { "match": {}, "players": 2 }
		client.join()
	await until(func(): return pair.all(func(client): return client.player))
	var session: String = pair[0].get_status().session
	same(pair[1].get_status().session, session)

	var friend := new_client()
	pair[0].send_event("Order", { verb = "label" })
	var listed := []
	while not listed:
		listed = (await friend.list_sessions({ map = "cave" }, { seats = 1 })).fields.sessions
	same([listed[0].session, listed[0].label], [session, { "map": "cave" }])
	same((await friend.list_sessions({ map = "crypt" })).fields.sessions, [])
	check("limit" in (await friend.list_sessions({}, { limit = -1 })).reason)

	friend.find = { code = "ZZZZZZ" }
	same(await friend.join(), false)
	same(friend.get_status().cause, TickwireClient.Cause.NOT_FOUND)
	friend.find = { code = (await join()).get_status().session.to_lower() }
	check(await friend.join(), friend.get_error())


func test_wrong_values_are_named() -> void:
	var client := await join()
	var looped := { items = [] }
	looped.items.append(looped)
	for case: Array in [
		[{ word = "x" }, "Order has no field word"],
		[{ 1: 2 }, "Order has a key that is not a String"],
		[{ verb = 1 }, "Order.verb must be a String, not int"],
		[{ verb = "é".repeat(8) }, "Order.verb holds at most 15 bytes"],
		[{ items = root }, "Order.items must be an Array, not Object"],
		[{ items = [{}, {}, {}] }, "Order.items holds at most 2 elements, not 3"],
		[{ items = [null] }, "Order.items[0] must be a Dictionary, not Nil"],
		[{ items = [{}, { count = 256 }] }, "Order.items[1].count has the type u8, which cannot hold 256"],
		[{ items = [{ count = 0.5 }] }, "cannot hold 0.5"],
		[{ items = [{ count = NAN }] }, "cannot hold nan"],
		[{ items = [{ count = Vector2.ONE }] }, "must be a number, not Vector2"],
		[looped, "Order.items[0] has no field items"],
	]:
		same(client.send_event("Order", case[0]), false)
		reported(case[1])
	looped.clear()
	same(client.send_input({ jump = 1 }), false)
	reported("Stick.jump must be a bool, not int")
	same(client.send_event("Order", { verb = &"é".repeat(7), items = [{ count = 2.0 }] }), true)


func test_wrong_names_are_named() -> void:
	var client := await join()
	for method: String in ["get_component", "has_component", "get_newest", "has_newest"]:
		check(not client.call(method, client.player, "%s%n"))
		reported("the server syncs no component %s%n")
	check(client.get_entities("Box").is_empty())
	reported("no component Box")
	var reply := await client.request("Position")
	same(reply.outcome, TickwireReply.Outcome.NOT_SENT)
	reported("clients cannot send Position")
	same(client.predict_spawn(1, {}), 0)
	reported("needs a predict function")
	client.predict = func(_step): pass
	for case: Array in [
		[-1, {}, "key must be"], [1, { Box = {} }, "no component Box"],
		[1, { Crate = true }, "Crate must be a Dictionary"],
		[1, { Pose = { turn = 1 } }, "Pose.turn must be a Quaternion"],
	]:
		same(client.predict_spawn(case[0], case[1]), 0)
		reported(case[2])
	same(client.get_component(-1, "Position"), {})


func test_a_client_that_has_not_joined_is_empty() -> void:
	var client := new_client()
	for attempt in 2:
		same(client.send_input({ x = 1 }), false)
		same((await client.request("Order")).reason, "the client is not connected")
		check(client.get_entities().is_empty() and not client.get_component(1, "Position"))
		same(client.get_position_3d(1), Vector3.ZERO)
		same(client.get_status().tick, 0)
		client.join()
	client.timeout_ms = -1
	same(await client.join(), false)
	reported("timeout_ms cannot have that value")
	client.timeout_ms = 0
	client.address = "[:"
	same(await client.join(), false)
	check("address" in client.get_error(), client.get_error())


func test_wrong_steps_are_reported() -> void:
	var client := await join()
	var kept := []
	for case: Array in [
		[func(step): step.predicted("Position").w = 1, "Position has no field w"],
		[func(step): step.predicted("Trail").marks = [1, 2, 3, 4], "at most 3 elements"],
		[func(step): step.input.nothing += 1, "nothing"],
		[func(_step): client.poll(), "poll cannot be called"],
		[func(): pass, "Expected 0 argument"],
	]:
		client.predict = func(step):
			client.predict = Callable()
			kept.append(step)
			case[0].call(step)
		await until(func(): return errors.lines)
		reported(case[1])
	same(kept[0].predicted("Position"), {})
	reported("after the predict function has returned")


func test_any_handler_may_leave_or_join_again() -> void:
	for action: String in ["leave", "join"]:
		for moment: String in ["about_to_poll", "joined", "entity_spawned", "polled", "closed", "step"]:
			var client := new_client()
			var done := []
			var act := func(..._arguments):
				done.append(true)
				client.predict = Callable()
				client.call(action)
			if moment == "step":
				client.predict = act
			else:
				client.connect(moment, act, CONNECT_ONE_SHOT)
			if moment == "closed":
				client.joined.connect(client.send_event.bind("Order", { verb = "kick" }), CONNECT_ONE_SHOT)
			client.join()
			await until(func(): return done)
			if action == "join":
				await until(func(): return client.has_component(client.player, "Position"))
			same(client.state, State.CONNECTED if action == "join" else State.CLOSED)
			client.free()


func test_freeing_a_client_in_its_signal_is_refused() -> void:
	var client := await join()
	client.polled.connect(func(): client.free(), CONNECT_ONE_SHOT)
	await until(func(): return errors.lines)
	check("locked" in errors.lines[0], str(errors.lines))
	errors.lines.clear()


func test_any_handler_may_free_the_scene() -> void:
	for moment: String in [
		"state_changed", "about_to_poll", "joined", "entity_spawned", "polled", "closed", "step",
		"spawned", "despawned",
	]:
		var scene := Node.new()
		root.add_child(scene)
		var client := new_client()
		var spawner := add_spawner(client, Node2D.new())
		spawner.component = "Trail"
		client.reparent(scene)
		spawner.reparent(scene)
		var free_scene := func(..._arguments): scene.free()
		if moment == "step":
			client.predict = free_scene
		else:
			(client if client.has_signal(moment) else spawner).connect(moment, free_scene, CONNECT_ONE_SHOT)
		if moment == "closed":
			client.joined.connect(client.send_event.bind("Order", { verb = "kick" }))
		elif moment == "despawned":
			spawner.spawned.connect(client.leave.unbind(2))
		var ids := [client.get_instance_id(), spawner.get_instance_id()]
		client.join()
		await until(func(): return not ids.any(is_instance_id_valid))


func test_leaving_ends_open_requests() -> void:
	for end: String in ["leave", "free"]:
		var client := await join()
		client.call_deferred(end)
		var reply := await client.request("Order")
		same(reply.outcome, TickwireReply.Outcome.UNANSWERED)


func test_a_client_that_is_freed_with_its_scene_emits_nothing() -> void:
	var client := await join()
	var scene := Node.new()
	root.add_child(scene)
	client.reparent(scene)
	var heard := []
	client.state_changed.connect(func(state): heard.append(state))
	scene.free()
	same(heard, [])


func test_calls_keep_no_memory() -> void:
	var client := await join(func(_step): pass)
	var crate := await drop_crate(client)
	var use := func():
		client.get_component(crate, "Pose")
		client.get_newest(client.player, "Trail")
		client.get_entities()
		client.get_status()
		client.get_component_names()
		client.send_input({ x = 1, jump = false })
		client.predict_spawn(1, { Trail = { marks = [1] }, Pose = { turn = Quaternion.IDENTITY } })
	use.call()
	var before := OS.get_static_memory_usage()
	for i in 1000:
		use.call()
	check(OS.get_static_memory_usage() < before + 4000)


func test_a_paused_tree_keeps_polling() -> void:
	paused = true
	await join()
	paused = false


func test_the_native_class_checks_its_arguments() -> void:
	var native := TickwireNative.new()
	for arguments: Array in [[], [1], ["Position", 1], [1, "Position", 1]]:
		same(native.callv("get_component", arguments), null)
		reported("of get_component is wrong or missing")


func test_two_threads_get_an_error() -> void:
	var client := await join()
	var read := func():
		while not errors.lines:
			client.get_entities()
	var thread := Thread.new()
	thread.start(read)
	read.call()
	thread.wait_to_finish()
	check("two threads" in errors.lines[0], str(errors.lines))
	errors.lines.clear()
