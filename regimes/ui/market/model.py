"""The parts of the Model page."""

from dataclasses import replace

import streamlit as st

from regimes.charts import model as charts
from regimes.market.fit.training import on_ladder
from regimes.market.validation.diagnostics import full_search, residuals, shapes
from regimes.market.validation.selection import rank_models
from regimes.market.validation.stability import RESAMPLES, stability
from regimes.market.validation.textbook import side_by_side
from regimes.ui import address
from regimes.ui.market.source import Market
from regimes.ui.shell import lazy_tabs
from regimes.ui.widgets import download_csv, draw, note, show_frame, show_table
from regimes.words import model as words
from regimes.words.regimes import model_line

_COLUMN_HELP = {
    "Held-out score": "Mean log density of the next return, less that with no regimes.",
    "Noise": "Two standard errors of the gap to the best score.",
    "Mean episode": "In bars, on the training rows.",
    "AIC": "Comparable only within a feature set, and fooled by overlapping windows.",
    "BIC": "Comparable only within a feature set, and fooled by overlapping windows.",
}


def show_reality_check(market: Market) -> None:
    """The page's answer."""
    used = market.modelled.detection().study.settings
    checked = market.checked()
    with st.container(border=True):
        answer, picture = st.columns(2, gap="large")
        with answer:
            icon = (
                ":green[:material/check_circle:]" if checked.passed else ":red[:material/cancel:]"
            )
            st.subheader(
                f"{icon} {'More than noise' if checked.passed else 'Could be noise'}", anchor=False
            )
            st.markdown(f"{checked.verdict}\n\n{checked.beyond_volatility}")
            st.caption(f"{model_line(used)}. {words.scope(checked)}")
        with picture:
            draw(charts.reality_chart(checked), "The real history against shuffled ones")
            st.caption(
                "The further right of the shuffles the real history lies, the more its regimes say."
            )
    if market.lender:
        note(f"The model is fitted to {market.lender.prices.origin.title}, as the tabs below show.")


def show_inner_workings(market: Market) -> None:
    """Each tab computes only while it is open."""
    tabs = {
        "Choose a model": lambda: _comparison(market),
        "Textbook fit": lambda: _textbook(market),
        "Features": lambda: _features(market),
        "Fit": lambda: _search(market),
        "Residuals": lambda: _residuals(market),
        "Stability": lambda: _stability(market),
    }
    if not on_ladder(market.detection().study.rows, replace(market.settings, plain=False)):
        del tabs["Textbook fit"]  # the default fit is the textbook's
    lazy_tabs("inside", tabs)


def _comparison(market: Market) -> None:
    # The table is the same whichever of its rows is applied, so it must not be computed again.
    neutral = replace(market.settings, states=2, model="gaussian", features="classic")
    found = replace(market, settings=neutral).slowly(
        "Comparing models on held-out data",
        lambda progress: rank_models(market.prices, neutral, progress=progress),
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(words.recommendation(found), width="stretch")
        if chosen := found.recommended:
            in_use = replace(market.settings, **chosen) == market.settings
            st.button(
                "In use" if in_use else "Use this model",
                type="primary",
                disabled=in_use,
                on_click=address.change,
                args=(chosen,),
            )
    columns = {name: st.column_config.Column(help=hint) for name, hint in _COLUMN_HELP.items()}
    columns |= {
        name: st.column_config.NumberColumn(help=_COLUMN_HELP[name], format="%.3f")
        for name in ("Held-out score", "Noise")
    }
    used = market.detection().study.settings
    draw(charts.ranking_chart(found, used), "Each model's held-out score")
    rows = words.comparison_rows(found, used)
    show_frame(rows, column_config=columns, hide_index=True, placeholder="–")
    st.caption(
        f"Fitted before {found.held_out[0]:%Y-%m-%d} and scored from then on, by how well each "
        "predicts the next bar's return. That favours quick regimes, so weigh it against the "
        "length of their episodes. AIC and BIC do not decide."
    )
    download_csv("Download table", lambda: found.table, "models.csv")


def _textbook(market: Market) -> None:
    detection = market.detection()
    both = market.cached("textbook", lambda: side_by_side(detection))
    st.markdown(
        "The textbook counts each row as fresh evidence, though neighbouring windows share most of "
        "their bars. It wins on likelihood by tracking that overlap. The default allows for it."
    )
    draw(charts.textbook_chart(both), "The default fit's regimes above the textbook's")
    show_table(words.textbook_rows(both))
    st.caption(
        "Both are fitted to the whole history, and their calls use no later bar. Later risk is the "
        "next 20 bars' log variance. To switch, open Fine-tune in the sidebar."
    )


def _features(market: Market) -> None:
    detection = market.detection()
    found = market.cached("shapes", lambda: shapes(detection))
    labels = words.feature_labels(found, detection)
    picture, tables = st.columns(2, gap="large")
    with picture:
        across = up = labels[0]
        if len(labels) > 1:
            with st.container(horizontal=True, wrap=False):
                across, up = st.selectbox("Across", labels), st.selectbox("Up", labels, 1)
        chart = charts.feature_chart(found, detection, labels.index(across), labels.index(up))
        draw(chart, "The features of each bar, coloured by regime")
        st.caption(
            "Each ellipse is drawn to hold 95% of a regime's dots. The less they overlap, the "
            "better these features tell the regimes apart."
        )
    with tables:
        show_table(words.mean_rows(found, detection))
        if len(labels) > 1:
            show_table(words.correlation_rows(found, detection))


def _search(market: Market) -> None:
    detection = market.detection()
    with st.spinner("Running every start to its end"):
        full = market.cached("search", lambda: full_search(detection))
    st.markdown(words.search_sentence(detection.states.fit, full))
    steps, starts = st.columns(2, gap="large")
    with steps:
        draw(charts.progress_chart(detection), "The best start's objective after each step")
        st.caption("If the curve has not levelled off, the fit stopped early.")
    with starts:
        if len(full.objectives) > 1:
            draw(charts.starts_chart(full, detection), "Where each start ended")
            st.caption("A best that no other start reaches may not be the last word.")
        draw(charts.transition_chart(detection.states), "The chance of moving between regimes")
        st.caption("The chance of each move from one bar to the next.")


def _residuals(market: Market) -> None:
    detection = market.detection()
    found = market.cached("residuals", lambda: residuals(detection))
    st.markdown("A residual says how surprising a bar's return was, given the bars before it.")
    quantiles, correlations = st.columns(2, gap="large")
    with quantiles:
        draw(charts.quantile_chart(found), "Residual quantiles against normal ones")
        st.caption("If the ends bend away from the dashed line, extreme moves are misjudged.")
    with correlations:
        draw(charts.autocorrelation_chart(found), "Autocorrelation of the residuals")
        st.caption("Any red bar beyond the dashed lines is clustering that the regimes miss.")
    draw(charts.episode_chart(detection), "Observed and implied episode lengths")
    st.caption(
        "Dots are the observed episodes, and lines what the model implies. Where they part, "
        "it misjudges how long a regime lasts."
    )


def _stability(market: Market) -> None:
    detection = market.detection()
    found = market.slowly(
        "Refitting on resampled histories", lambda progress: stability(detection, progress)
    )
    st.markdown(words.agreement_sentence(found))
    show_table(words.stability_rows(found, detection))
    st.caption(
        f"95% intervals from {RESAMPLES} resamples. "
        "Regimes whose volatility intervals overlap may not differ in risk."
    )
    draw(
        charts.disagreement_chart(found, market.settings.states), "Where models disagree over time"
    )
    st.caption(
        "Wherever the strips differ, or many resamples do, the label depends on the model or "
        "on chance."
    )
