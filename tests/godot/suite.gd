extends SceneTree
## Runs each method named test_... of the script that extends this one, and exits with 1 if any
## check fails, or if Godot reports an error that no check has claimed.

const TIMEOUT_MS := 30000

var address := OS.get_cmdline_user_args()[0]
var test := ""
var failed := false
var errors := Errors.new()


class Errors extends Logger:
	var lines: Array[String] = []
	var mutex := Mutex.new()

	func _log_error(_function: String, _file: String, _line: int, code: String, rationale: String,
			_notify: bool, _type: int, _backtraces: Array[ScriptBacktrace]) -> void:
		mutex.lock()
		lines.append(code + rationale)
		mutex.unlock()


func _initialize() -> void:
	OS.add_logger(errors)
	await process_frame
	for method: Dictionary in get_script().get_script_method_list():
		if method.name.begins_with("test_"):
			test = method.name
			await call(test)
			await process_frame # it may have ended inside a node's signal
			for node in root.get_children():
				node.free()
			same(errors.lines, [])
			errors.lines.clear()
			print("finished ", test)
	OS.remove_logger(errors)
	quit(int(failed))


func check(passed: bool, what := "a check") -> void:
	if not passed:
		failed = true
		var lines := get_stack().map(func(frame): return "%s:%d" % [frame.source, frame.line])
		print("FAILED %s: %s, at %s" % [test, what, lines])


func same(actual: Variant, expected: Variant) -> void:
	check(typeof(actual) == typeof(expected) and actual == expected, "%s is not %s" % [actual, expected])


## Exactly one error has been reported since the last call, and it has this text.
func reported(text: String) -> void:
	check(errors.lines.size() == 1 and text in errors.lines[0], "%s lacks %s" % [errors.lines, text])
	errors.lines.clear()


func until(condition: Callable) -> void:
	var deadline := Time.get_ticks_msec() + TIMEOUT_MS
	while not condition.call():
		if Time.get_ticks_msec() > deadline:
			check(false, "gave up waiting")
			quit(1)
		await process_frame


func frames(count: int) -> void:
	for i in count:
		await process_frame


func press(key: Key, pressed := true) -> void:
	var event := InputEventKey.new()
	event.keycode = key
	event.physical_keycode = key
	event.pressed = pressed
	Input.parse_input_event(event)


func start_main_scene() -> Node:
	var main: Node = load("res://main.tscn").instantiate()
	root.add_child(main)
	return main
