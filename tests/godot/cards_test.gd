extends "suite.gd"


func text(main: Node, label: String) -> String:
	return main.get_node("%" + label).text


func log_in(player_name: String) -> Node:
	var main := start_main_scene()
	main.get_node("%Name").text = player_name
	main.get_node("%Play").pressed.emit()
	await until(main.get_node("%Lobby").is_visible)
	return main


func test_two_friends_play_by_a_code() -> void:
	var ada := await log_in("Ada")
	var bob := await log_in("Bob")
	ada.get_node("%Host").pressed.emit()
	await until(func(): return "code" in text(ada, "Status"))
	bob.get_node("%Code").text_submitted.emit(text(ada, "Status").right(6))
	await until(func(): return text(ada, "Stake") and text(bob, "Stake"))
	var first := ada if text(ada, "Status") == "Your turn" else bob
	var second := bob if first == ada else ada

	second.get_node("%NearHand").get_child(0).pressed.emit()
	await until(func(): return text(second, "Notice") == "It is not your turn")
	var card: Button = first.get_node("%NearHand").get_child(0)
	var face := card.text
	card.pressed.emit()
	await until(func(): return text(second, "Status") == "Your turn")
	same(second.get_node("%Trick").get_child(0).text, face)

	first.get_node("%Leave").pressed.emit()
	await until(func(): return text(second, "Status") == "You win by forfeit")
	await until(first.get_node("%Lobby").is_visible)
