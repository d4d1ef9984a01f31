-- POSTs the body that is given. In each request, @ becomes the next number, and these become draws:
-- "$category" and "$judge" by turns, "$confidence" from 0 to 1, and "$correct" true seven times in ten.

function init(arguments)
  body, number = arguments[1], tonumber(arguments[2]) - 1
end

function request()
  number = number + 1
  local values = {
    category = '"topic-' .. number % 5 .. '"',
    judge = '"model-' .. number % 3 .. '"',
    confidence = 1 - math.random() ^ 2,
    correct = tostring(math.random() < 0.7),
  }
  return wrk.format("POST", nil, nil, (body:gsub('"%$(%a+)"', values):gsub("@", number)))
end

function done(summary, latency)
  local errors = summary.errors
  local failed = errors.connect + errors.read + errors.write + errors.status + errors.timeout
  io.write(string.format("%d %d %d %d\n", summary.requests, failed, summary.duration, latency:percentile(99)))
end
