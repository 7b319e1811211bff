local tw = require "tickwire"

local game = tw.game { name = "hot_pairs" }

function game.start()
    require "hot_loops"
    print "passed"
end
