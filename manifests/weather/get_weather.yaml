name: get_weather
version: 1.0.0
description: >
  Use when someone asks about the weather in a city, today or in the next two weeks.
  Returns the sky, temperatures and chance of rain. Not for past years.
keywords: [forecast, temperature, rain, snow, cold, hot, 天气, 气温, 预报, 下雨, 多少度]
examples:
  - What is the forecast for Paris tomorrow?
  - How cold is it in Oslo today?
  - Will it rain in London on Friday?
  - 上海明天天气怎么样
  - 杭州今天多少度
phrases:
  - weather in {city}
  - weather in {city} on {date}
  - '{city}天气'

input:
  required: [city]
  properties:
    city: {type: string, minLength: 2, description: The city's name, examples: [Beijing, 上海]}
    date: {type: string, format: date, description: 'The day, if it is not today', examples: [2027-01-06]}
output:
  required: [place, date, sky, low_c, high_c, rain_chance]
  properties:
    place: {type: string}
    date: {type: string, format: date}
    sky: {type: string}
    low_c: {type: number}
    high_c: {type: number}
    rain_chance: {type: number, x-kind: rain_chance}

handler:
  workflow:
    steps:
      # In Chinese, 北京 alone can find a village, with the capital listed as 北京市. Ask for both and take the larger.
      - id: matches
        skill: search_places
        for_each: 'input.city matches "^\\p{Han}+$" ? uniq([input.city, trimSuffix(input.city, "市") + "市"]) : [input.city]'
        with:
          name: ${{ item }}
      - id: place
        value: ${{ first(sortBy(flatten(steps.matches), .population, "desc")) }}
      - id: forecast
        skill: fetch_forecast
        if: steps.place != null
        with:
          latitude: ${{ steps.place.latitude }}
          longitude: ${{ steps.place.longitude }}
      - id: today_there
        value: ${{ format_date(run.now, "YYYY-MM-DD", steps.forecast.timezone) }}
      - id: day
        value: ${{ find(steps.forecast.days, .date == (input.date ?? steps.today_there)) }}
checks:
  - if: steps.place == null
    code: not_found
    fail: No place is called ${{ input.city }}. Check the spelling, or try its English name.
  - if: 'any([steps.day?.sky, steps.day?.low_c, steps.day?.high_c, steps.day?.rain_chance], # == null)'
    code: not_found
    fail: There is no forecast for that day. Choose one in the next two weeks.
result:
  place: ${{ steps.place.name }}
  date: ${{ steps.day.date }}
  sky: ${{ steps.day.sky }}
  low_c: ${{ steps.day.low_c }}
  high_c: ${{ steps.day.high_c }}
  rain_chance: ${{ steps.day.rain_chance }}

tests:
  - name: takes the larger place, and today there
    input: {city: 北京}
    given:
      run: {now: '2027-01-05T22:00:00Z'}
      steps:
        matches:
          - [{name: '北京, 中国', latitude: 30.7, longitude: 108.7, population: 0}]
          - [{name: '北京市, 中国', latitude: 39.9, longitude: 116.4, population: 18960744}]
        forecast: &forecast
          as_of: '2027-01-06T05:45:00+08:00'
          timezone: Asia/Shanghai
          days:
            - {date: 2027-01-05, sky: clear, low_c: -6, high_c: 3, rain_chance: 0}
            - {date: 2027-01-06, sky: snow, low_c: -4, high_c: 1, rain_chance: 80}
            - {date: 2027-01-20, sky: null, low_c: null, high_c: null, rain_chance: 10}
    output: {place: '北京市, 中国', sky: snow, rain_chance: 80}
  - name: names a place that does not exist
    input: {city: Xyzzy}
    given:
      steps: {matches: [[]]}
    fails: No place is called Xyzzy
  - name: refuses a day beyond the forecast
    input: {city: Oslo, date: 2027-06-01}
    given:
      steps:
        matches: [[{name: 'Oslo, Norway', latitude: 59.9, longitude: 10.7, population: 580000}]]
        forecast: *forecast
    fails: no forecast for that day
  - name: refuses a day that is only partly forecast
    input: {city: Oslo, date: 2027-01-20}
    given:
      steps:
        matches: [[{name: 'Oslo, Norway', latitude: 59.9, longitude: 10.7, population: 580000}]]
        forecast: *forecast
    fails: no forecast for that day
