extends Control
## The table, for players and spectators. It knows no rules: the server refuses a wrong card.

const Main := preload("main.gd")

const SUITS := "♣♦♠♥"
const SUIT_NAMES := ["Clubs", "Diamonds", "Spades", "Hearts"]
const RANKS := ["8", "9", "10", "J", "Q", "K", "A"]
const ENDINGS := { tricks = "with four tricks", time = "on time", left = "by forfeit" }
const NO_SEAT := { name = "", rating = 0, away = false, cards = 0, played = 0, tricks = 0 }
## A card is 16 * suit + rank, or one of these.
const GAP := 0
const BACK := -1

@onready var _main: Main = owner


func _ready() -> void:
	%Leave.pressed.connect(_main.ask.bind("Leave"))


## A spectator's hand is empty.
func refresh(game: Dictionary, hand: Dictionary) -> void:
	var seats: Array = game.seats + [NO_SEAT, NO_SEAT]
	var near: Dictionary = seats[hand.get("seat", 1) - 1]
	var far: Dictionary = seats[2 - hand.get("seat", 1)]
	_draw_seat(%FarSeat, %FarHand, far)
	_draw_seat(%NearSeat, %NearHand, near)
	if hand:
		_lay(%NearHand, hand.cards, true)
	_lay(%Trick, [far.played, near.played])
	_lay(%Stock, [BACK, game.prize] if game.left else [GAP])

	var running: bool = game.phase in ["turn", "trick"]
	var stake := "Play for the open card" if game.left else "Tricks count now"
	%Stake.text = "%s are trumps · %s" % [SUIT_NAMES[game.trump], stake] if running else ""
	%Status.text = _describe(game, hand.get("seat", 0))
	%Leave.text = "Give up" if hand and running else "To the lobby"


func refresh_clock(game: Dictionary) -> void:
	var status := _main.client.get_status()
	var left: float = (game.deadline - status.drawn_tick) / status.tick_rate
	%Clock.value = left / game.seconds if game.phase == "turn" else 0.0


func _describe(game: Dictionary, own: int) -> String:
	if game.phase == "waiting":
		var code: String = _main.client.get_status().session
		return "Waiting for your opponent" if game.ranked else "Tell a friend the code " + code
	if game.turn == 0:
		return "The match was called off"
	var who := ["You", ""] if game.turn == own else [game.seats[game.turn - 1].name, "s"]
	if game.phase == "turn":
		return "Your turn" if game.turn == own else who[0] + " is thinking"
	if game.phase == "trick":
		return "%s take%s the trick" % who
	return "%s win%s " % who + ENDINGS[game.ending] + (" (+%d)" % game.points if game.points else "")


func _draw_seat(label: Label, row: Control, seat: Dictionary) -> void:
	var stars := "★".repeat(seat.tricks).rpad(4, "☆") + (" away" if seat.away else "")
	label.text = "%s (%d) %s" % [seat.name, seat.rating, stars] if seat.name else ""
	_lay(row, range(seat.cards).map(func(_i: int) -> int: return BACK))


func _lay(row: Control, cards: Array, playable := false) -> void:
	for old in row.get_children():
		row.remove_child(old)
		old.queue_free()
	for card: int in cards:
		var button := _make_card(card)
		button.disabled = not playable
		button.pressed.connect(_main.ask.bind("Play", { card = card }))
		row.add_child(button)


func _make_card(card: int) -> Button:
	var button := Button.new()
	var box := StyleBoxFlat.new()
	box.bg_color = { GAP: Color(0, 0, 0, 0.15), BACK: Color.BROWN }.get(card, Color.FLORAL_WHITE)
	box.set_corner_radius_all(8)
	button.custom_minimum_size = Vector2(74, 104)
	button.text = "%s\n%s" % [RANKS[card % 16 - 8], SUITS[card >> 4]] if card > 0 else ""
	button.focus_mode = Control.FOCUS_NONE
	button.add_theme_font_size_override("font_size", 30)
	for style: String in ["normal", "hover", "pressed", "disabled"]:
		button.add_theme_stylebox_override(style, box)
	for color: String in ["font_color", "font_hover_color", "font_pressed_color", "font_disabled_color"]:
		button.add_theme_color_override(color, Color.FIREBRICK if card & 16 else Color.BLACK)
	return button
