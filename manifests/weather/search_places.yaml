name: search_places
version: 1.0.0
description: >
  Use when another card needs the coordinates of a place name. Returns a list with the best match,
  which is empty if there is none. Not for street addresses.
# A hidden card is a building block: other cards call it, and no model is told of it.
hidden: true

input:
  required: [name]
  properties:
    name: {type: string, description: The place's name, examples: [Beijing]}
output:
  type: array
  items:
    required: [name, latitude, longitude, population]
    properties:
      name: {type: string}
      latitude: {type: number}
      longitude: {type: number}
      population: {type: integer}

handler:
  http:
    connection: geocoding
    path: /v1/search
    query:
      name: ${{ input.name }}
      count: 1
      # The service matches names in the language that it is asked for.
      language: '${{ input.name matches "\\p{Han}" ? "zh" : "en" }}'
# With no match the reply has no "results" at all, and any number that is 0 is left out.
result: >
  ${{ map(response.body.results ?? [], {
    name: .name + ((", " + .country) ?? ""), latitude: .latitude ?? 0, longitude: .longitude ?? 0, population: .population ?? 0
  }) }}
cache: 7d
timeout: 10s

tests:
  - name: asks in Chinese for a Chinese name
    input: {name: 北京市}
    given:
      response:
        status: 200
        body: {results: [{name: 北京市, country: 中国, latitude: 39.9075, longitude: 116.39723, population: 18960744}]}
    expect: request.query.language == "zh" && output[0].name == "北京市, 中国"
  - name: finds a place on the prime meridian
    input: {name: Stratford}
    given:
      response: {status: 200, body: {results: [{name: Stratford, latitude: 51.53333}]}}
    expect: output[0].longitude == 0
  - name: gives an empty list for no match
    input: {name: Xyzzy}
    given:
      response: {status: 200, body: {generationtime_ms: 0.4}}
    expect: len(output) == 0
