"""The pictures of a campaign: the team in a landscape, the route map and the statistics."""
