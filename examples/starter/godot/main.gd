extends Node2D

var client := TickwireClient.new()


func _ready() -> void:
	var arguments := OS.get_cmdline_user_args()
	client.address = arguments[0] if arguments else "127.0.0.1:7777"
	client.predict = walk
	client.closed.connect(func(_cause: int, message: String) -> void: OS.alert(message))
	add_child(client)
	client.join()


# The same step as in the game, so that your own dot moves at once.
func walk(step: TickwireStep) -> void:
	var at := step.predicted("Position")
	at.x += 200 * step.input.x * step.dt
	at.y += 200 * step.input.y * step.dt


func _process(_delta: float) -> void:
	client.send_input({
		x = roundi(Input.get_axis("ui_left", "ui_right")),
		y = roundi(Input.get_axis("ui_up", "ui_down")),
	})
	queue_redraw()


func _draw() -> void:
	for entity in client.get_entities("Position"):
		var color := Color.GOLD if client.owns(entity) else Color.SKY_BLUE
		draw_circle(client.get_position_2d(entity), 8, color)
