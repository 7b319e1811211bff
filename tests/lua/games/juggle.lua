-- A step that the game in lists.lua shares with its client.
return function(player)
    local items, held = player.Bag.items, player.Keys.held
    if #items == 3 then
        local removed = items:remove(1)
        items[1].marks = { removed.kind }
        items[#items] = nil
    elseif #held > 0 then
        items:insert(1, { kind = (held[#held] + (items[1] and items[1].kind or 0)) % 256 })
        items[1].marks[1] = #items
    end
end
