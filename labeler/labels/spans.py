from labeler.labels.intervals import clipped as clipped
from labeler.labels.intervals import joined_up as joined_up
from labeler.labels.intervals import length as length
from labeler.labels.intervals import outside_gaps as outside_gaps
from labeler.labels.intervals import paired as paired
