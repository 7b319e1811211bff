extends Node2D
## Arena in Godot: godot --path . -- [ADDRESS [NAME]]
##
## This script joins, reads the controls and predicts. The scene's spawners show the entities.

const PIXELS_PER_METRE := 20.0
const BEAM_SECONDS := 0.3

@onready var client: TickwireClient = $Client


func _ready() -> void:
	var arguments := OS.get_cmdline_user_args()
	client.address = arguments[0] if arguments else "127.0.0.1"
	client.player_name = arguments[1] if arguments.size() > 1 else "guest-%d" % randi_range(100, 999)
	client.predict = _predict
	client.about_to_poll.connect(_send_controls)
	client.event_received.connect(_show_beam)
	client.join()


func _process(_delta: float) -> void:
	$Camera.position = client.get_position_2d(client.player) * PIXELS_PER_METRE


func _draw() -> void:
	var side := Rules.ARENA_SIDE * PIXELS_PER_METRE
	draw_rect(Rect2(0, 0, side, side), Color("101728"))
	for line in range(0, int(side) + 1, 5 * int(PIXELS_PER_METRE)):
		draw_line(Vector2(line, 0), Vector2(line, side), Color("1c2640"))
		draw_line(Vector2(0, line), Vector2(side, line), Color("1c2640"))


func _send_controls() -> void:
	if get_viewport().gui_get_focus_owner():
		client.send_input({ aim = _get_aim() })
		return
	client.send_input({
		move_x = int(Input.is_physical_key_pressed(KEY_D)) - int(Input.is_physical_key_pressed(KEY_A)),
		move_y = int(Input.is_physical_key_pressed(KEY_S)) - int(Input.is_physical_key_pressed(KEY_W)),
		aim = _get_aim(),
		fire = Input.is_mouse_button_pressed(MOUSE_BUTTON_LEFT),
		beam = Input.is_mouse_button_pressed(MOUSE_BUTTON_RIGHT),
	})


func _get_aim() -> float:
	return $Camera.get_local_mouse_position().angle()


# One tick of the player, or of one of their bullets.
func _predict(step: TickwireStep) -> void:
	var at := step.predicted("Position")
	var heading := step.predicted("Heading")
	if not at or not heading or client.has_newest(step.entity, "Dead"):
		return
	if client.has_component(step.entity, "Bullet"):
		Rules.fly(at, heading, step)
		return
	Rules.walk(at, heading, step)
	var shots := step.predicted("Shots")
	if shots and Rules.fire(shots, step):
		client.predict_spawn(shots.count, { Bullet = {}, Position = at, Heading = heading })


func _show_beam(event: String, beam: Dictionary) -> void:
	if event != "Beam":
		return
	var line := Line2D.new()
	for end: Dictionary in [beam.from, beam.to]:
		line.add_point(Vector2(end.x, end.y) * PIXELS_PER_METRE)
	line.width = 4
	line.default_color = Color("4fd8ff")
	add_child(line)
	var fade := line.create_tween()
	fade.tween_property(line, "modulate:a", 0, BEAM_SECONDS)
	fade.tween_callback(line.queue_free)
