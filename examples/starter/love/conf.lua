function love.conf(settings)
    settings.window.title = "dots"
    settings.window.width, settings.window.height = 600, 400
    settings.modules.audio = false
end
