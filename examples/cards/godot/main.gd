extends Control
## Logs in, and shows the lobby or the table: whichever the mirror has.

const SECRET_FILE := "user://secret"

var client := TickwireClient.new()
var _stale := true


func _ready() -> void:
	var arguments := OS.get_cmdline_user_args()
	client.address = arguments[0] if arguments else "127.0.0.1:7777"
	client.component_added.connect(_on_change)
	client.component_changed.connect(_on_change)
	client.state_changed.connect(_on_state)
	add_child(client)
	%Play.pressed.connect(log_in)
	%Name.text_submitted.connect(log_in.unbind(1))


func _process(_delta: float) -> void:
	if client.state != TickwireClient.State.CONNECTED:
		return
	var lobby := single("Lobby")
	var game := single("Match")
	if _stale and lobby and single("Member").get("rating"):
		_show(%Lobby)
		%Lobby.refresh(lobby)
	elif _stale and game:
		_show(%Table)
		%Notice.text = "" # a refusal was about the table as it was before
		%Table.refresh(game, single("Hand"))
	if game:
		%Table.refresh_clock(game)
	_stale = false


## Each name is another player of this computer. The server takes one who is in a match back to it.
func log_in() -> void:
	if not FileAccess.file_exists(SECRET_FILE):
		var secret := Crypto.new().generate_random_bytes(16).hex_encode()
		FileAccess.open(SECRET_FILE, FileAccess.WRITE).store_string(secret)
	client.player_name = %Name.text.strip_edges()
	client.guest_key = FileAccess.get_file_as_string(SECRET_FILE) + client.player_name
	client.join()


## Sends a request, and shows the reason if the game refuses it.
func ask(event: String, fields := {}) -> void:
	%Notice.text = ""
	var reply := await client.request(event, fields)
	if not reply.ok:
		%Notice.text = reply.reason


func single(component: String) -> Dictionary:
	return client.get_component(client.get_single(component), component)


func _show(screen: Control) -> void:
	for each: Control in [%Login, %Lobby, %Table]:
		each.visible = each == screen


func _on_change(_entity: int, _component: String) -> void:
	_stale = true


func _on_state(state: TickwireClient.State) -> void:
	%Notice.text = "Reconnecting…" if state == TickwireClient.State.RESUMING else ""
	if state == TickwireClient.State.CLOSED:
		%Notice.text = client.get_error()
		_show(%Login)
