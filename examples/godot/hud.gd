extends CanvasLayer
## The player's figures, the chat, and who killed whom.

const FEED_LINES := 6

@export var client: TickwireClient

var _feed: Array[String] = []


func _ready() -> void:
	client.event_received.connect(_note_event)
	$Say.text_submitted.connect(_say)


func _process(_delta: float) -> void:
	var player := client.get_component(client.player, "Player")
	if client.state == TickwireClient.State.CLOSED:
		$Status.text = client.get_error()
	elif client.state != TickwireClient.State.CONNECTED or not player:
		$Status.text = "Connecting..."
	else:
		var cells: int = client.get_component(client.player, "Inventory").get("cells", 0)
		$Status.text = "Coins %d     Kills %d     Beams %d     Round trip %d ms" % [
			player.coins, player.kills, cells, client.get_status().round_trip_ms]


func _unhandled_key_input(event: InputEvent) -> void:
	if event.is_action_pressed("ui_text_submit"):
		$Say.grab_focus()


func _say(text: String) -> void:
	if text:
		client.send_event("Say", { text = text })
	$Say.clear()
	$Say.release_focus()


func _note_event(event: String, fields: Dictionary) -> void:
	if event == "Chat":
		_feed.append("%s: %s" % [fields.name, fields.text])
	elif event == "Kill":
		_feed.append("%s killed %s" % [fields.killer if fields.killer else "An enemy", fields.victim])
	_feed = _feed.slice(-FEED_LINES)
	$Feed.text = "\n".join(_feed)
