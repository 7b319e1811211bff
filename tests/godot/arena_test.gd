extends "suite.gd"


func hold(button: MouseButton) -> void:
	var event := InputEventMouseButton.new()
	event.button_index = button
	event.pressed = true
	event.position = Vector2(900, 200)
	Input.parse_input_event(event)


func test_a_player_walks_shoots_and_chats() -> void:
	var main := start_main_scene()
	var client: TickwireClient = main.client
	await until(func(): return main.get_node("Players").get_node_of(client.player))
	var figure: Node2D = main.get_node("Players").get_node_of(client.player)
	var start := figure.position

	press(KEY_D if start.x < 2000 else KEY_A)
	press(KEY_S if start.y < 2000 else KEY_W)
	hold(MOUSE_BUTTON_LEFT)
	var confirmed := []
	client.spawn_confirmed.connect(func(_stand_in, entity): confirmed.append(entity))
	await until(func(): return figure.position.distance_to(start) > 300 and confirmed.size() > 5)
	await until(func(): return main.get_node("Bullets").get_node_of(confirmed[-1]))
	var status := client.get_status()
	check(status.predicted > 30 and status.corrections <= status.late_inputs, str(status))

	main.get_node("Hud/Say").text_submitted.emit("[b]héllo[/b]")
	await until(func(): return "ada: [b]héllo[/b]" in main.get_node("Hud/Feed").text)
