extends Node2D
## A player or an enemy. Its spawner sets the two variables, and moves and turns the node.

const RADIUS := Rules.BODY_RADIUS * 20

var client: TickwireClient
var entity: int


func _process(_delta: float) -> void:
	visible = client.has_component(entity, "Health")
	queue_redraw()


func _draw() -> void:
	var player := client.get_component(entity, "Player")
	var color := Color("4fd8ff" if entity == client.player else "5fe3a1" if player else "ff5f6d")
	draw_line(Vector2.ZERO, Vector2(1.6 * RADIUS, 0), color, 5, true)
	draw_circle(Vector2.ZERO, RADIUS, color.darkened(0.6))

	draw_set_transform(Vector2.ZERO, -rotation) # the rest stays upright
	var points: int = client.get_component(entity, "Health").get("points", 0)
	var health := points / (Rules.FULL_HEALTH if player else Rules.ENEMY_HEALTH)
	draw_arc(Vector2.ZERO, RADIUS, -PI / 2, TAU * health - PI / 2, 32, color, 3, true)
	if player:
		draw_string(ThemeDB.fallback_font, Vector2(-100, -2 * RADIUS), player.name,
				HORIZONTAL_ALIGNMENT_CENTER, 200, 14, color)
