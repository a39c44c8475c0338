"""From texts to the matrices that members are fitted on."""
