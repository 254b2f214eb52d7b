"""One check: what a fit says about the data agrees with what a user would compute by hand."""

import numpy as np

# In SDs within a person. A fit weighs the reports by their spacing, and follows a trend to the very last one.
CLOSE = 0.6
# From the first quarter of the reports to the last. Slow ups and downs reach two SDs by chance.
UNMISSABLE_CHANGE = 2.5
UNMISSABLE_T = 4.0


def assert_person_agrees(model, reports, usual_sds):
    """`reports` are one person's, in order of time. `usual_sds` stand in where theirs are smaller."""
    for k, name in enumerate(model.variables):
        answers, where = reports[name].dropna().to_numpy(), f"{name} of {model.name}"
        said = model.profiles[k].estimates
        if not len(answers):
            assert (said.answers, said.level) == ("missing", None), where
            continue
        sd = max(answers.std(), usual_sds[name])
        assert abs(model.level_draws[:, k].mean() - answers.mean()) <= CLOSE * sd, where

        recent = [answers[-max(len(answers) // part, 1) :].mean() for part in (1, 4, 20)]
        profile = model.profiles[k]
        assert min(recent) - CLOSE * sd <= profile.mean <= max(recent) + CLOSE * sd, where
        if profile.minimum is not None:
            assert profile.minimum <= profile.mean <= profile.maximum, where

        quarter = max(len(answers) // 4, 1)
        change = answers[-quarter:].mean() - answers[:quarter].mean()
        if said.change is None and said.answers == "varied":
            assert "too few reports to look for a change" in model.findings[0], where
            continue
        if said.changed:
            assert said.change.value * change > 0, where
        else:
            assert abs(change) <= UNMISSABLE_CHANGE * sd, where


def assert_study_agrees(fit, reports, id):
    """The count of persons, the group's level and, where they are pooled, every person's own model."""
    names = list(fit.model.variables)
    by_person = reports.groupby(reports[id].astype(str))
    assert fit.n_persons + len(fit.unusable) == by_person.ngroups
    used = list(fit.persons)
    means, usual_sds = by_person[names].mean().loc[used], by_person[names].std().loc[used].mean()
    # Where answers are skewed, the typical person lies between the median person and the mean.
    middles, typical = means.agg(["median", "mean"]), fit.model.level_draws.mean(axis=0)
    assert (middles.min() - CLOSE / 2 * usual_sds <= typical).all()
    assert (typical <= middles.max() + CLOSE / 2 * usual_sds).all()
    _assert_group_change_agrees(fit.model, by_person)
    if fit.group is None:
        return
    # A few repeated rows are left out.
    np.testing.assert_allclose(fit.group.levels, means, atol=0.05 * usual_sds.max())
    for person in used:
        assert_person_agrees(fit.persons[person], by_person.get_group(person), usual_sds)


def _assert_group_change_agrees(model, by_person):
    """A change that a paired t test leaves in no doubt must be reported, from each one's first quarter to their last."""
    for profile, name in zip(model.profiles, model.variables, strict=True):
        answers = (own[name].dropna().to_numpy() for _, own in by_person)
        changes = [
            each[-(len(each) // 4) :].mean() - each[: len(each) // 4].mean()
            for each in answers
            if len(each) > 3
        ]
        t = np.mean(changes) / np.std(changes, ddof=1) * np.sqrt(len(changes))
        if abs(t) > UNMISSABLE_T:
            assert profile.estimates.changed and profile.estimates.change.value * t > 0, name
