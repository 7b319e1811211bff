local check = require "check"
local tw = require "tickwire"

local equal, fails = check.equal, check.fails
local game = tw.game { name = "queries", position = "Place", cell_size = 10 }

tw.component("Place", { z = "float", y = "float", x = "float", area = "u8" })
tw.component("Odd")
tw.component("Chief")
tw.relation("Likes")

local row, removed_pairs = {}, {}

tw.observe("Likes", { remove = function(source, target) removed_pairs[source] = target end })

local function xs(entities)
    local found = {}
    for i, entity in ipairs(entities) do
        found[i] = entity.Place.x
    end
    table.sort(found)
    return table.concat(found, " ")
end

local function searches_find_what_is_there()
    equal(#tw.search { at = { 0, 0 }, radius = 1000 }, 100)
    equal(#tw.search { at = { 0, 0 }, radius = 1000, limit = 3 }, 3)
    equal(xs(tw.search { at = row[5].Place, radius = 2, except = row[5] }), "3 4 6 7")
    equal(xs(tw.search { at = { x = 5, y = 0, z = 2 }, radius = 2 }), "5")
    equal(xs(tw.search { shape = "box", at = { 1, -1 }, to = { 4, 1 }, with = "Odd" }), "1 3")
    equal(#tw.search { shape = "cell", at = { 15, 0 }, without = "Odd" }, 5)
    local nearest, distances = tw.search { shape = "nearest", at = { 8.25, 0 }, limit = 2 }
    equal(nearest[2], row[9])
    equal(distances[2], 0.75)
    equal(xs(tw.search { shape = "ray", at = { 200, 0 }, to = { 0, 0 }, radius = 0.1 }), "100")
    fails("needs a place", function() tw.search { radius = 1 } end)
    fails('takes no "raduis"', function() tw.search { at = { 0, 0 }, raduis = 1 } end)
end

local function pairs_join_entities()
    for i = 2, 40 do
        row[1]:relate("Likes", row[i])
    end
    row[1]:unrelate("Likes", row[2])
    equal(removed_pairs[row[1]], row[2])
    equal(row[1]:target("Likes"), row[3])
    equal(row[3]:target("Likes"), nil)
    equal(#row[1]:targets("Likes"), 38)
    equal(row[40]:sources("Likes")[1], row[1])
    equal(tw.each { with = "Likes" }(), row[1])
    row[99]:relate("ChildOf", row[100])
    row[100]:despawn()
    equal(row[99]:alive(), false)
end

local function a_loop_may_change_the_entities_it_visits()
    local visits = 0
    for _, place in tw.each { "Place", without = "Odd" } do
        visits = visits + 1
        for i = 1, 98 do
            row[i].Place = i == place.x and place or nil
        end
    end
    equal(visits, 1)
    equal(tw.count("Place"), 1)
end

function game.start()
    for i = 1, 100 do
        row[i] = tw.spawn { Place = { x = i }, Odd = i % 2 == 1, Chief = i == 50 }
    end
    equal(tw.single("Chief"), row[50])
    equal(tw.single("Odd"), nil)
    searches_find_what_is_there()
    pairs_join_entities()
    a_loop_may_change_the_entities_it_visits()
    print("passed")
end
