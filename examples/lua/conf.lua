function love.conf(settings)
    settings.window.title = "Coin Rush"
    settings.window.width, settings.window.height = 960, 720
    settings.window.msaa = 4
    settings.modules.audio = false
end
