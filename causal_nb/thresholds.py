"""The thresholds of the default method, each with its reason. Gains and costs are in nats: 3 is odds of 20 to 1."""

# Reading the columns
ODD_REACH = 3  # a number is odd this many times further out than the sixth furthest, as no normal tail ever is
LARGEST_TIE = 0.1  # with more of the rows on one value, a column has no density to read a direction from
SPIKE = 5  # nor has it with this many times more rows on one value than on the next, as at a floor
SAMPLE_ROWS = 10_000  # curves and noise are fitted on this many; on more, a spline's own error would pass for edges

# The price of an edge
FALSE_SHARE = 0.05  # chance edges for each clear one, at most: this is what leaves a table of pure noise empty
CURVE_FEE = 2  # for trying a curve as well as a line, so that chance gets no second go at each pair
FEW_ROWS = 0.3  # a note says so if the rows cannot show a correlation of this size

# Choosing each column's model
POOLED, NEIGHBOURS = 10, 0.5  # a neighbour's evidence is capped and halved, so that a column's own clear case wins
POOLED_BY_ROW = 0.05  # the cap grows with the rows, since close neighbours on different scales misfit in every row
TRIED = 2  # of its edges, the strongest, on which a column's own scale is tried against its ranks
SPREAD_VOTE = 1  # what each trial takes off the case for a varying spread, which chance alone can only raise
NOT_GAUSSIAN = 0.75  # the Anderson-Darling statistic that one Gaussian noise in twenty exceeds
BY_CHANCE = 0.02  # twice what one exceeds that by on average, which adds up among the neighbours in a dense graph
SHAPED = 1.2  # what the noises near a column must have beyond that in all, or chance shapes would steer the search
SHARED_SCALE = 2  # standard errors by which a noise is large in the same rows as most others, before that counts
NUMBERS_VOTE = 4  # against tables of probabilities, which have no place for a number

# The search
ALPHA = 0.01  # of the tests that pick candidates: a miss is mended later, and a false alarm costs time
NEAREST, PARTNERS = 16, 8  # a column's first candidates: enough for most blankets, and the search adds to them
WIDEN_BY = 3  # candidates added at a time, so that a hub is not offered all that it is linked to
HOPE = 1.25  # the quick estimate of a gain with several coefficients can be this much too low
FALL = 2  # a slide ends at a step that loses more: it is a turn's job to cross a dip
MANY_PARENTS = 7  # with so many a column may be a cause that came too late, and its slide goes on across any dip
TURN_ADDS = 2  # edges at most: a turn that needs more seldom pays
PATIENCE = 25  # turns that a dense graph may try for each edge that turns remove: hidden factors leave none to remove
MOSTLY_SMOOTH = 0.65  # of the columns: with fewer that have a density, turns in a crowded table only chase misfit
FEW_GAPS = 0.01  # of a column: so few missing labels cannot move a score, and their first draw will do
RESTARTS = 3  # that may fail in a row; a fourth seldom gains
WORK, WORK_PER_COLUMN = 20_000, 300  # parent sets in all: several times what any but the densest graph needs
DENSE = 6  # edges at each column, on average: beyond this a note names hidden factors as a likely cause
TIES_PRIOR = 0.8  # of an edge's price at most, so that it picks among close orders and cannot pay for another edge
CLOSE_CALL = 0.02  # for each row: a parent that adds less than this by a rough fit is weighed by a careful one

# Arrows from shapes
QUICK_ROWS, OVERWHELMING = 1000, 3  # a rough fit on so many rows will do if it leads by so many standard errors
LEANS, CLEAR = 2, 4  # leads in log likelihood: odds of 7 to 1, and of 50 to 1
ERRORS, IF_MISFIT = 1.5, 2  # standard errors in a clear lead: outliers alone often give one, and seldom these

# Firm arrows
STRONG_EDGE = 1  # an edge must gain its own price once more, since a doubtful edge has no firm arrow
CLEAR_GAP = 0.4  # and a pair counts as independent only if its edge would earn under this share of its price
CONTRAST = 10  # how much a dependence must appear or vanish given the middle column: more than chance ever does
FAR_NEARER = 20  # a gap that is not quite clear will do if the contrast is this many times what it lacks
BORDERLINE = 0.08  # of the pairs, neither strong edges nor clear gaps: about twice what a sparse graph leaves by chance
VERY_DENSE = 9  # edges at each column: none of the real tables has so many, and a few hidden factors soon give more
TIES_FIRM, TIES_AGAINST = 0.8, -0.3  # leads in ties at which real tables bear an arrow out, and at which they do not

# Firm marks with hidden causes: the ratio of two tests' −log p that each claim needs
# A wrong claim comes from a weak edge that was missed, or from effects that cancel.
ARROWHEAD = 2
TAIL = 7  # missing one weak edge turns a collider into none, and every tail after it is then false
EXTRA_EDGE = 15  # a direct and an indirect effect cancel by chance more often than a hidden cause leaves this sign
HIDDEN_CAUSE = 30  # for the arrowhead that then makes a ↔
