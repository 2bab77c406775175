"""The work that the window hands to `app.jobs.worker`. No Qt here."""
