extends "suite.gd"


func test_two_players_see_each_other_move() -> void:
	same(ProjectSettings.get_setting("application/config/name"), 'the "dots" é')
	var walker: TickwireClient = start_main_scene().client
	var other := start_main_scene()
	var watcher: TickwireClient = other.client
	other.set_process(false) # so that it reads no keys
	await until(func(): return watcher.get_entities("Position").size() == 2 and walker.player)
	var start := watcher.get_position_2d(walker.player)
	press(KEY_RIGHT)
	press(KEY_UP)
	await until(func(): return watcher.get_position_2d(walker.player).x > start.x + 100)
	check(watcher.get_position_2d(walker.player).y < start.y - 50)
	var status := walker.get_status()
	check(status.predicted > 10 and status.corrections <= status.late_inputs, str(status))
