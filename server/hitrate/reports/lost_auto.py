"""Which bins have lost `auto`, and not earned it again."""

from hitrate.policy.stats.router import Router


def lost_bins(router: Router) -> list[int]:
    """Return the places of the bins that have lost `auto`, wholly or in part, highest first."""
    state, bands = router.policy_state, router.bands.all
    announced = {name[:2] for name, _ in state.open_losses}
    return sorted(
        {
            band.bin
            for place, band in enumerate(bands)
            if (band.lo, band.hi) in announced
            or (router.state(place) in ("lost", "lapsed") and router.route_bin(place).action != "auto")
        },
        reverse=True,
    )
