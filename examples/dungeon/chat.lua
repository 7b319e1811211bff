-- One chat for the town and all crypts, so that a party can call for help with its code.
local tw = require "tickwire"

local chat = {}

local PAUSE_TICKS = 15 -- between one player's lines

local text = { "string", bytes = 200 }
tw.event("Say", { text = text })
tw.message("Said", { name = "string", text = text })
tw.event("Chat", { name = "string", text = text })
tw.component("Voice", { ready_tick = "u32" })

function chat.setup()
    tw.subscribe "chat"
end

tw.on("Say", function(player, say)
    if not player then -- from the admin API
        tw.publish("chat", "Said", { name = "[host]", text = say.text })
    elseif player.Voice and tw.tick() < player.Voice.ready_tick then
        player:send("Notice", { text = "you are talking too fast" })
    else
        player.Voice = { ready_tick = tw.tick() + PAUSE_TICKS }
        tw.publish("chat", "Said", { name = player.tw_player.name, text = say.text })
    end
end)

tw.on("Said", function(said) tw.send_all("Chat", said) end)

return chat
