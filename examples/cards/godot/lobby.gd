extends Control
## The lobby. Each of its buttons is a request, which is answered as the player is moved.

const Main := preload("main.gd")

@onready var _main: Main = owner


func _ready() -> void:
	%Queue.pressed.connect(_queue)
	%Cancel.pressed.connect(func() -> void: _main.client.send_event("Cancel", {}))
	%Host.pressed.connect(_main.ask.bind("Host"))
	%Code.text_submitted.connect(func(code: String) -> void: _main.ask("Enter", { code = code }))
	%Matches.item_selected.connect(_watch)


func refresh(lobby: Dictionary) -> void:
	var member := _main.single("Member")
	%Member.text = "%s · %d" % [_main.client.player_name, member.rating]
	%Leaders.text = ""
	for i: int in lobby.leaders.size():
		%Leaders.text += "%d. %s · %d\n" % [i + 1, lobby.leaders[i].name, lobby.leaders[i].rating]
	%Matches.clear()
	for listed: Dictionary in lobby.matches:
		%Matches.set_item_metadata(%Matches.add_item(listed.title), listed.session)


func _queue() -> void:
	%Queue.hide()
	%Cancel.show()
	await _main.ask("Queue")
	%Cancel.hide()
	%Queue.show()


func _watch(index: int) -> void:
	_main.ask("Watch", { session = %Matches.get_item_metadata(index) })
