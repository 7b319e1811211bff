class_name TickwireReply
extends RefCounted
## How a request from [method TickwireClient.request] ended.

signal _ended

enum Outcome {
	ANSWERED,
	## By the game.
	REFUSED,
	## The game may or may not have acted on it.
	UNANSWERED,
	NOT_SENT,
}

var outcome := Outcome.UNANSWERED
## Whether the game answered.
var ok: bool:
	get:
		return outcome == Outcome.ANSWERED
## The event that the game answered with, or empty.
var name := ""
var fields := {}
## Unless the game answered, one line that says why not.
var reason := ""


func _answer(answer: String, values: Dictionary) -> void:
	name = answer
	fields = values
	_end(Outcome.ANSWERED, "")


func _end(how: Outcome, why: String) -> void:
	outcome = how
	reason = why
	_ended.emit()
