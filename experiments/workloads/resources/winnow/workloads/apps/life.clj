;; Conway's Life on a torus, with every generation kept. The file's value is its last form, the entry point.
(ns winnow.life)

(defprotocol Evolving
  (advance [this])
  (summary [this]))

(defn neighbours [side [x y]]
  (for [dx [-1 0 1]
        dy [-1 0 1]
        :when (not= 0 dx dy)]
    [(mod (+ x dx) side) (mod (+ y dy) side)]))

(defrecord World [side cells]
  Evolving
  (advance [this]
    (let [crowding (frequencies (mapcat (partial neighbours side) cells))
          lives? (fn [[cell n]] (or (= n 3) (and (= n 2) (contains? cells cell))))]
      (assoc this :cells (into #{} (comp (filter lives?) (map key)) crowding))))
  (summary [_]
    (reduce (fn [rows [x y]] (update rows y (fnil + 0) (inc x))) (sorted-map) cells)))

(defn random-world [seed side]
  (let [numbers (rest (iterate #(mod (* % 48271) 2147483647) seed))
        cells (map vec (partition 2 (map #(mod (quot % 7) side) numbers)))]
    (->World side (set (take (quot (* side side) 2) cells)))))

(fn [seed side generations]
  (let [history (vec (take (inc generations) (iterate advance (random-world seed side))))]
    (pr-str (map summary history))))
