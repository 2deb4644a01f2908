"""Fills in the game's options on the set-up form."""


def option_field(page, name):
    return page.locator(f'[data-field="options.{name}"]')


def fill_options(page, **options):
    """Each value is a bool for a switch, a number for sliders, or a list: of numbers, or of names."""
    if options and not page.locator("details[open]").count():
        page.locator("summary").click()
    for name, value in options.items():
        field = option_field(page, name)
        if isinstance(value, bool):
            field.get_by_role("switch").set_checked(value)
        elif sliders := field.get_by_role("slider").all():
            numbers = value if isinstance(value, list) else [value] * len(sliders)
            for slider, number in zip(sliders, numbers, strict=True):
                slider.fill(str(number))
        elif field.get_by_role("switch").count():
            field.get_by_role("switch").check()
            for menu, item in zip(field.get_by_role("combobox").all(), value, strict=True):
                menu.select_option(item)
        else:
            for box in field.get_by_role("checkbox").all():
                box.uncheck()
            for item in value:
                field.get_by_role("checkbox", name=item, exact=True).check()
